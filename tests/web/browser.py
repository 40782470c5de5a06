"""Fixtures for the `browser` tests: the Chromium on PATH, driven by Playwright against a live server."""

import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client

from frostlane.web.children import load_kernels

DESKTOP, PHONE = 1440, 390


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "The browser tests need Chromium on PATH."
    load_kernels()  # Or the first page could time out while they compile.
    # Playwright's blocking API keeps an event loop in this thread, which Django mistakes for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_page(chromium):
    """`open_page(base_url, language, width)` is a page in a browser of its own.

    The test fails on a script error, a breach of the content security policy, a 500, or a request to another site.
    """
    contexts, faults = [], []

    def opened(base_url, language="en", width=DESKTOP):
        context = chromium.new_context(
            base_url=base_url,
            locale="en-GB" if language == "en" else "zh-CN",
            viewport={"width": width, "height": 900},
        )
        context.set_default_timeout(30_000)
        contexts.append(context)
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("response", lambda response: response.status == 500 and faults.append(f"500 from {response.url}"))
        page.on("request", lambda sent: sent.url.startswith((base_url, "data:", "blob:")) or faults.append(sent.url))
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_of(live_server, transactional_db, open_page):
    """`page_of(user, language, width)` is a page signed in as that user, or as nobody. `page.goto("/path")` works."""

    def signed_in(user=None, language="en", width=DESKTOP):
        page = open_page(live_server.url, language, width)
        cookies = {}
        if user:
            client = Client()
            client.force_login(user)
            cookies = {
                settings.SESSION_COOKIE_NAME: client.session.session_key,
                settings.LANGUAGE_COOKIE_NAME: language,
            }
        page.context.add_cookies([{"name": name, "value": cookies[name], "url": live_server.url} for name in cookies])
        return page

    return signed_in


@pytest.fixture
def screenshot():
    """`screenshot(page, name)` checks that the page fits both widths, and saves them in FROSTLANE_SCREENSHOTS."""
    folder = os.environ.get("FROSTLANE_SCREENSHOTS")

    def take(page, name):
        before = page.viewport_size
        language = page.locator("html").get_attribute("lang")
        for width in (DESKTOP, PHONE):
            page.set_viewport_size({"width": width, "height": 900})
            if folder:
                page.screenshot(path=Path(folder) / f"{name}-{language}-{width}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name} is wider than {width} px"
        page.set_viewport_size(before)

    return take
