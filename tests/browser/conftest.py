"""The desk in real Chromium. Any console error or breach of the content security policy fails the test."""

import os
import threading
from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse
from playwright.sync_api import sync_playwright

from pipeline.models import Worker
from pipeline.tasks.driving import drive
from pipeline.threads import in_background
from tests.support.needs import missing
from tests.support.people import signed_in

CHROMIUM = Path("/usr/bin/chromium")
SIZES = {"wide": {"width": 1360, "height": 900}, "narrow": {"width": 390, "height": 800}}


@pytest.fixture(scope="package")
def chromium():
    """Not for the whole session, since Playwright's event loop would be in the way of other tests."""
    if not CHROMIUM.exists():
        missing(f"Chromium is not at {CHROMIUM}.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def worker(newsroom):
    """Runs the task that a cluster runs, on a thread, so that it shares the test's settings and stand-ins."""
    stopping = threading.Event()

    def work():
        while not stopping.wait(0.1):
            drive()
        connection.close()

    Worker.objects.beat("test")
    working = in_background(work)
    yield
    stopping.set()
    working.result(timeout=60)


class Desk:
    def __init__(self, browser, url, cookie_name):
        self.browser, self.url, self.cookie_name = browser, url, cookie_name
        self.contexts, self.errors = [], []

    def open(self, role=None, name="admin:index", *args):
        """A page in a browser of its own, signed in with a role, at a named URL or a path."""
        context = self.browser.new_context(base_url=self.url, viewport=SIZES["wide"], reduced_motion="reduce")
        context.set_default_timeout(20_000)
        self.contexts.append(context)
        if role:
            session = signed_in(role).cookies[self.cookie_name].value
            context.add_cookies([{"name": self.cookie_name, "value": session, "url": self.url}])
        context.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        page = context.new_page()
        page.goto(name if name.startswith("/") else reverse(name, args=args))
        return page

    def photograph(self, page, name):
        """With SCREENSHOTS set to a folder: light and dark, wide and narrow. Nothing may spill sideways."""
        if not (folder := os.environ.get("SCREENSHOTS")):
            return
        for size, scheme in [("narrow", "dark"), ("narrow", "light"), ("wide", "dark"), ("wide", "light")]:
            page.set_viewport_size(SIZES[size])
            page.evaluate("dark => document.documentElement.classList.toggle('dark', dark)", scheme == "dark")
            page.emulate_media(color_scheme=scheme)
            page.wait_for_timeout(150)
            page.screenshot(path=Path(folder) / f"{name}-{size}-{scheme}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} spills when {size}"


@pytest.fixture
def desk(chromium, live_server, newsroom, settings):
    desk = Desk(chromium, live_server.url, settings.SESSION_COOKIE_NAME)
    yield desk
    errors = list(desk.errors)
    for context in desk.contexts:
        context.close()
    assert errors == []
