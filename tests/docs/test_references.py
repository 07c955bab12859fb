"""Whatever the manual points at exists: pages, headings, files, commands and flags."""

import re

import click
import pytest

from tests.docs.manual import FENCE, PAGES, ROOT, blocks
from worker.cli import fairsettle

EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@EACH_PAGE
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


@EACH_PAGE
def test_commands_and_their_flags_exist(page):
    code = "".join(blocks(page.read_text(), "sh", "console")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|\$ |\| |=\S+ )fairsettle ([a-z][^|#\n]*)", code, re.MULTILINE)
    lines += re.findall(r"`fairsettle ([a-z][^`]*)`", prose(page))
    for line in lines:
        command, words = fairsettle, line.split()
        while isinstance(command, click.Group) and words and re.fullmatch("[a-z]+", words[0]):
            command = command.get_command(None, words.pop(0))
            assert command, line
        flags = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", line)) <= flags, line
