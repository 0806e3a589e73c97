"""Chromium for the tests, kept on loopback."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from honcho_memory.helpers.setup import assets

expect.set_options(timeout=20_000)
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
# v2.3's settings modal throws this after any plugin's reset; it takes the function before that exists.
_HOSTS_OWN_ERROR = "justToast is not a function"
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)
_AXE = assets.Asset(
    "axe-core",
    "4.10.3",
    "sha512-Xm7bpRXnDSX2YE2YFfBk2FnF0ep6tmG7xPh8iHee8MIcrgq762Nkce856dYtJYLkuIoYZvGfTs/PbZhideTcEg==",
    "axe.min.js",
)


def unavailable(reason):
    """Skip the test, except in CI, where a layer must not go quietly untested."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def launch():
    """A browser. Playwright holds this thread's event loop meanwhile, so keep it no longer than a module."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        unavailable("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_page(browser, width=1280, height=900, **options):
    """A page in a fresh profile. Its uncaught errors gather in `page.errors`."""
    context = browser.new_context(
        viewport={"width": width, "height": height}, service_workers="block", **options
    )
    context.route(_is_outside, lambda route: route.abort())
    context.route(re.compile("/api/(self_update_|.*/plugin_install$)"), _keep_host_offline)
    page = context.new_page()
    page.errors = []
    page.on("pageerror", lambda error: str(error) == _HOSTS_OWN_ERROR or page.errors.append(str(error)))
    try:
        yield page
    finally:
        context.close()


def open_host(page, url):
    """Load Agent Zero's page, until it is usable."""
    # Now and then it breaks by itself, also with no plugin: an x-teleport runs before its target exists.
    for _ in range(5):
        known = len(page.errors)
        page.goto(url)
        for _ in range(600):
            if any("reading 'appendChild'" in error for error in page.errors[known:]):
                del page.errors[known:]
                break
            if page.evaluate("Boolean(window.openModal && document.querySelector('#chat-input'))"):
                return
            page.wait_for_timeout(100)
    pytest.fail("Agent Zero's page did not load")


def picture(page, name):
    """Set SCREENSHOTS to a folder to keep these."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(700)
        page.screenshot(path=Path(folder, f"{name}.png"))


def violations(page, selector, request):
    """What axe finds, with everything unfolded."""
    path = request.config.cache.mkdir("npm") / _AXE.file_name
    if not path.exists():
        assets.fetch(_AXE, path)
    page.evaluate(f"() => {{ {path.read_text()} }}")
    script = """async (selector) => {
        for (const each of document.querySelectorAll(`${selector} details`)) each.open = true;
        // A button is dimmed while its request is under way.
        do await new Promise(requestAnimationFrame);
        while (document.querySelector(".htmx-request, .htmx-swapping, .htmx-settling"));
        const fading = document.getAnimations().filter((each) => each.transitionProperty);
        await Promise.allSettled(fading.map((each) => each.finished));
        const { violations } = await axe.run(selector);
        return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 90)}`));
    }"""
    return page.evaluate(script, selector)


def _is_outside(url):
    return urlsplit(url).hostname not in ("127.0.0.1", "localhost", None)


def _keep_host_offline(route):
    """Agent Zero's page has its server fetch the plugin index and the list of releases."""
    if "self_update_" in route.request.url or b"fetch_index" in (route.request.post_data_buffer or b""):
        route.fulfill(json={"success": True, "index": {"plugins": {}}, "installed_plugins": []})
    else:
        route.fallback()


class DashboardPage:
    """Works the dashboard, in the console or in the real host."""

    TABS = ("overview", "memory", "search", "lessons", "handoffs", "companions", "preview", "transfer")

    def __init__(self, page):
        self.page = page
        self.root = page.locator(".hm-dashboard")
        self.texts = self.root.locator(".hm-text >> visible=true")
        expect(self.root.locator("#hm-tab-overview")).to_be_visible(timeout=30_000)

    def tab(self, name):
        self.root.locator(f"#hm-tab-{name}").click()
        expect(self.root.locator(f"#hm-tab-{name}")).to_have_attribute("aria-current", "page")
        return self

    def press(self, name, within=None):
        (within or self.root).get_by_role("button", name=name, exact=True).click()

    def item(self, text):
        """The entry that holds the text now, whatever it holds later."""
        items = self.root.locator(".hm-item >> visible=true")
        expect(items.filter(has_text=text)).to_have_count(1)
        return items.nth(next(at for at, own in enumerate(items.all_inner_texts()) if text in own))

    def add(self, text):
        self.root.locator("#hm-new").fill(text)
        self.root.locator("#hm-new").press("Enter")
        expect(self.root.locator("#hm-new")).to_have_value("")

    def shows(self, text):
        expect(self.root.get_by_text(text).locator("visible=true").first).to_be_visible()
