"""`fairsettle doctor`: looks at all that a worker depends on, and changes none of it."""
