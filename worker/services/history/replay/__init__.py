"""`fairsettle replay`: checks everything in a range, and repairs it."""
