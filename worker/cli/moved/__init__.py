"""Keeps the old import paths of modules that are now in a command's package."""
