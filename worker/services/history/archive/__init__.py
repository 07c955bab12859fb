"""`fairsettle archive`, and the upkeep that every run gives the archive."""
