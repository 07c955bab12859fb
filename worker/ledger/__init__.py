"""The only code that touches Postgres."""
