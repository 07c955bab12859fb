"""The only code that touches Prometheus's client."""
