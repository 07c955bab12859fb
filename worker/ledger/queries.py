"""Named queries, kept in `sql/` under `-- name:` lines."""

import re
from importlib.resources import files


def load_queries(topic: str) -> dict[str, str]:
    text = (files("worker.ledger") / "sql" / f"{topic}.sql").read_text("utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))
