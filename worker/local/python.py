"""Starts this package's modules in another Python."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def module_arguments(module: str) -> list[str]:
    """Python's arguments to run one of our modules.

    `-m` looks in the current folder first, where the user may have a `worker` package of their own.
    So `-P` turns that off, unless the package there is the one that is running.
    """
    is_here = Path(_PACKAGE.name).resolve() == _PACKAGE
    return ["-m", module] if is_here else ["-P", "-m", module]
