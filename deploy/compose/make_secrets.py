"""Gives the Compose stack its secrets: `python make_secrets.py FOLDER PUBLIC_LOG`.

Each subfolder is a volume, mounted only into the containers that need it. The mounts keep the
secrets apart, and file modes do not, because each image runs as a user of its own.

It also lets the worker write to the public log's volume, which belongs to root while it is new.
"""

import os
import secrets
import sys
from pathlib import Path


def kept(file: Path, first: str | None = None) -> str:
    """What `file` holds. It is written only once, since the other volumes' data depends on it."""
    if not file.exists():
        draft = file.with_suffix(".draft")
        with draft.open("w") as stream:
            print(first or secrets.token_hex(32), file=stream, flush=True)
            os.fsync(stream.fileno())
        draft.chmod(0o644)
        draft.replace(file)
    return file.read_text().strip()


def make_secrets(root: Path) -> None:
    password = kept(root / "database/password")
    kept(root / "database/url", f"postgresql://fairsettle:{password}@postgres:5432/fairsettle")
    demo = kept(root / "wallet/token", f"demo={secrets.token_hex(32)}")
    kept(root / "worker/wallet-tokens", f"main={secrets.token_hex(32)}\n{demo}")
    kept(root / "worker/operator-token")
    kept(root / "worker/vault-key")
    kept(root / "grafana/admin-password")
    kept(root / "grafana/secret-key")


if __name__ == "__main__":
    make_secrets(Path(sys.argv[1]))
    Path(sys.argv[2]).chmod(0o777)  # this container may not change an owner
