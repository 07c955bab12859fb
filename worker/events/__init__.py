"""The messages that wallets send and receive, and how they are read."""
