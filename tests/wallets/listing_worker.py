"""The rigged worker, which first writes down every route that its web app was really given."""

import json
import os
import runpy
from pathlib import Path

from aiohttp import web

freeze = web.UrlDispatcher.freeze


def list_and_freeze(router):
    routes = [(route.method, route.resource.canonical) for route in router.routes()]
    Path(os.environ["FAIRSETTLE_TEST_ROUTES"]).write_text(json.dumps(routes))
    freeze(router)


if __name__ == "__main__":
    web.UrlDispatcher.freeze = list_and_freeze
    runpy.run_module("tests.faults.rigged_worker", run_name="__main__")
