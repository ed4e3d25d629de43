import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from support.servers import DRAWN, Server, find_browser, launch


@pytest.fixture(scope="package")
def browser():
    if not find_browser():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no Chromium or Chrome was found")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def dashboard():
    with Server("contextmodel", "serve") as server:
        yield server


@pytest.fixture
def visit(browser):
    """Opens pages, and fails the test if any logs an error or asks another host for anything."""
    contexts, faults = [], []

    def visit(url, ready=DRAWN, allow_errors=False, before="", **settings):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | settings)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(40_000)

        def requested(request):
            if urlsplit(request.url).hostname not in (None, "localhost", "127.0.0.1"):
                faults.append(request.url)

        page.on("request", requested)
        if not allow_errors:
            page.on(
                "console", lambda message: message.type == "error" and faults.append(message.text)
            )
            page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.add_init_script(before)
        page.goto(url)
        page.wait_for_selector(ready)
        return page

    yield visit
    found = list(faults)
    for context in contexts:
        context.close()
    assert not found, "\n".join(found)
