"""The manual's pages, and the code in them."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *ROOT.glob("examples/*/README.md"),
]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(text, *languages):
    return [textwrap.dedent(code) for kind, code in FENCE.findall(text) if kind in languages]


def section(page, heading):
    """The text under a heading, up to the next one of level 1 or 2."""
    _, after = (ROOT / page).read_text().split(f"# {heading}\n")
    return after.split("\n## ")[0]
