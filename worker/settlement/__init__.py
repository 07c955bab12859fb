"""Decides a batch. The worker, `replay` and `settle` all come through here."""
