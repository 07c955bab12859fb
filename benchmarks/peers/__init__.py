"""What one would build without fairsettle. Each runs as a process of its own."""
