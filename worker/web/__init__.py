"""A worker's HTTP side: the /v1 API, the probes, /metrics, the operators' page and the verifier.

This package has the routes and the middleware, and the browser's files are in `static/`.
`worker.cli.run` puts them together, and `worker.services.stream` runs the server.
"""
