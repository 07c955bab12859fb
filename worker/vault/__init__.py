"""The only code that touches keys. A clear seed exists in memory alone until it is revealed."""
