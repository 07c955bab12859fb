import pytest
from playwright.async_api import async_playwright, expect

from tests.harness.browser import launch

expect.set_options(timeout=30_000)


@pytest.fixture
async def page(chromium):
    """A tab, which must end with no script error and nothing refused by the page's policy."""
    async with async_playwright() as playwright, await launch(playwright, chromium) as browser:
        page, errors, console = await browser.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: console.append(message.text))
        yield page
    assert errors == []
    assert [text for text in console if "Content Security Policy" in text] == []
