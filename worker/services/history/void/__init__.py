"""`fairsettle void`: undoes settled bets."""
