"""The unprivileged account that runs Postgres when we are root. Postgres refuses to run as root."""

import os
import pwd
import stat
from pathlib import Path
from typing import Any

from worker.core.errors import FairsettleError


def is_root() -> bool:
    return os.geteuid() == 0


def unprivileged_options() -> dict[str, Any]:
    """Returns the Popen arguments that drop root, or none if this process is not root."""
    if not is_root():
        return {}
    account = _account()
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "cwd": "/"}


def hand_over(path: Path) -> None:
    if is_root():
        account = _account()
        os.chown(path, account.pw_uid, account.pw_gid)


def is_reachable(directory: Path) -> bool:
    """Whether the account may pass through every folder that exists on the way to `directory`."""
    directory = directory.resolve()
    way = [folder for folder in (directory, *directory.parents) if folder.exists()]
    return not is_root() or all(folder.stat().st_mode & stat.S_IXOTH for folder in way)


def _account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("nobody")
    except KeyError:
        raise FairsettleError(
            "Postgres does not run as root and there is no user 'nobody': run as another user"
        ) from None
