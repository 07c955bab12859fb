"""Joins ES modules into one plain script, since a page opened from a file cannot import any.

It knows only the forms that the page's modules use, and refuses any other.
"""

import re
from pathlib import Path

_NAMES = r"\{\s*\w+(?:,\s*\w+)*,?\s*\}"
_IMPORT = re.compile(
    rf'^import (?:\* as (?P<whole>\w+)|(?P<names>{_NAMES})) from "(?P<path>\.[\w./-]+)";\n', re.M
)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.M)
_OTHER_FORM = re.compile(r"^\s*(?:import|export)\b.*|\bimport\s*[(.].*", re.M)


def bundle(entry: Path, root: Path) -> str:
    """Returns one script that holds `entry` and every module that it imports.

    Each module keeps its own scope and its comments, and runs after those that it imports.
    """
    modules: dict[str, str] = {}

    def add(file: Path, importers: tuple[str, ...]) -> str:
        name = file.resolve().relative_to(root.resolve()).as_posix()
        if name in importers:
            raise ValueError(f"{name} imports itself, through {importers[-1]}")

        def binding(found: re.Match[str]) -> str:
            imported = add(file.parent / found["path"], (*importers, name))
            return f'const {found["whole"] or found["names"]} = modules["{imported}"];\n'

        if name not in modules:
            modules[name] = _scoped(name, _IMPORT.sub(binding, file.read_text("utf-8")))
        return name

    add(entry, ())
    return "\n".join(['"use strict";\nconst modules = {};\n', *modules.values()])


def _scoped(name: str, source: str) -> str:
    exported, body = ", ".join(_EXPORT.findall(source)), _EXPORT.sub("", source)
    if other := _OTHER_FORM.search(body):
        raise ValueError(f"{name} has a form that cannot be bundled: {other[0].strip()}")
    return f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();\n'
