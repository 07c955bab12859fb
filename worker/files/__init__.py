"""The one place that reads users' files. Everything streams, and what is ambiguous is refused."""
