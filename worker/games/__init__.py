"""The games: rules, paytables and exact odds."""
