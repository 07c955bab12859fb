"""A program written against the last release can still import what it used."""

import ast
import importlib
import inspect

import pytest

PUBLIC = (
    *("fair", "games", "events", "settlement", "pricing", "watch", "money", "files", "settings"),
    "errors",
)
MOVED = ("cli", "metrics")


def defined_in(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from (
                (n.id, node) for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)
            )


@pytest.mark.parametrize("package", [*PUBLIC, *MOVED])
def test_every_released_name_keeps_its_path_and_takes_the_same_calls(release, package):
    root = release.directory / "worker"
    paths = [*root.glob(f"{package}.py"), *root.glob(f"{package}/*.py")]
    assert paths
    for path in paths:
        parts = path.relative_to(root.parent).with_suffix("").parts
        module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
        for name, node in defined_in(path):
            if name.startswith("_") or name == "T":
                continue
            assert hasattr(module, name), f"{module.__name__}.{name} is gone"
            if package in PUBLIC and isinstance(node, ast.FunctionDef):
                signature = inspect.signature(getattr(module, name))
                positional = [argument.arg for argument in node.args.args]
                assert list(signature.parameters)[: len(positional)] == positional, name
                signature.bind(*positional, **{a.arg: None for a in node.args.kwonlyargs})
