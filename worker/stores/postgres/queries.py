"""Named queries, kept under `-- name:` lines in a `.sql` file beside their module."""

import re
from importlib.resources import files


def load_queries(module: str, topic: str = "") -> dict[str, str]:
    """Reads the file that is named after the module, or its neighbour `topic`."""
    package, _, name = module.rpartition(".")
    text = (files(package) / f"{topic or name}.sql").read_text("utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))
