"""The Faust app that settles the bets topic."""
