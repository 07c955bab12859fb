"""Named queries, kept under `-- name:` lines in a `.sql` file beside their module."""

import re
from importlib.resources import files
from importlib.resources.abc import Traversable

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def load_queries(module: str, topic: str = "") -> dict[str, str]:
    """Reads the file that is named after the module, or its neighbour `topic`.

    `{name}` stands for a fragment from the same file, or from the package's `terms.sql`. Fragments
    are not returned. Any other placeholder is left for the caller to fill.
    """
    package, _, name = module.rpartition(".")
    own, terms = _read(files(package) / f"{topic or name}.sql"), files(package) / "terms.sql"
    known = (_read(terms) if terms.is_file() else {}) | own

    def expand(text: str) -> str:
        return _PLACEHOLDER.sub(lambda m: expand(known[m[1]]) if m[1] in known else m[0], text)

    fragments = _PLACEHOLDER.findall("".join(own.values()))
    return {name: expand(text) for name, text in own.items() if name not in fragments}


def _read(file: Traversable) -> dict[str, str]:
    _, *parts = re.split(r"^-- name: (\w+)\n", file.read_text("utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))
