"""Real Chromium against a live server. Every page that a test looks at must pass axe.

Set SCREENSHOTS to a folder to keep a picture of each of those pages.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.copied_world import usual_world
from tests.world import PASSPHRASE, client_of

# The shell is the same engine without the browser's own windows, which take most of a test's time.
CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Else Chromium imitates a graphics card on the CPU.
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
AXE = Axe().axe_script
# Axe's own wrapper also carries every rule that passed out of the browser, which takes longer than the check.
VIOLATIONS = """axe.run({resultTypes: ["violations"]}).then(
    found => found.violations.map(rule => [rule.help, ...rule.nodes.map(node => node.html)]))"""


class Tab:
    """One person's browser."""

    def __init__(self, browser, site, **options):
        self.context = browser.new_context(base_url=site, **{"viewport": {"width": 1280, "height": 860}} | options)
        self._has_scripts = options.get("java_script_enabled", True)
        self.context.set_default_timeout(60_000)
        self.page, self.faults, self._checked = self.context.new_page(), [], set()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda line: "Content Security Policy" in line.text and self.faults.append(line.text))

    def go(self, url):
        self.page.goto(url)
        if "/join/#" in url and self._has_scripts:
            self.page.wait_for_url("**/join/*/")
        return self

    def press(self, name):
        """Click the button or link with this name, and wait for the page that it leads to."""
        control = self.page.get_by_role("button", name=name).or_(self.page.get_by_role("link", name=name))
        return self.leave_by(control.first.click)

    def key(self, key):
        """Press a key that leads to another page."""
        return self.leave_by(lambda: self.page.keyboard.press(key))

    def leave_by(self, action):
        # An upload swaps the document without navigating, so wait for this document to go.
        self.page.evaluate("document.body.dataset.left = ''")
        action()
        self.page.locator("body:not([data-left]) main").wait_for()
        self.page.wait_for_load_state()
        return self

    def fill(self, values):
        """Fill in fields by label: text, True to tick, an option's label, or (file name, bytes)."""
        for label, value in values.items():
            field = self.page.get_by_label(re.compile(rf"^\s*{re.escape(label)}")).first
            if isinstance(value, bool):
                field.set_checked(value)
            elif isinstance(value, tuple):
                field.set_input_files({"name": value[0], "mimeType": "application/octet-stream", "buffer": value[1]})
            elif field.and_(self.page.locator("select")).count():
                field.select_option(label=value)
            else:
                field.fill(str(value))
        return self

    def unlock(self, passphrase=PASSPHRASE):
        """Answer the page that asks for the passphrase."""
        return self.fill({"Passphrase": passphrase}).press("Continue")

    @property
    def text(self):
        return " ".join(self.page.locator("body").inner_text().split())

    def look(self, name):
        """Check the page with axe, once for each name."""
        if name not in self._checked:
            self._checked.add(name)
            if folder := os.environ.get("SCREENSHOTS"):
                self.page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
            self.page.evaluate(AXE)
            assert self.page.evaluate(VIOLATIONS) == [], name
        return self

    def look_everywhere(self, name):
        """`look` on a phone, a tablet and a small laptop. The page must not scroll sideways."""
        for width, height in [(360, 740), (820, 1180), (1366, 657)]:
            self.page.set_viewport_size({"width": width, "height": height})
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width, name
            self.look(f"{name}-{width}")
        return self


@pytest.fixture(scope="package")
def browser():
    chromium = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on the PATH.")
    # Playwright runs an event loop in this thread, which Django takes for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET + NO_GPU)


@pytest.fixture
def tab(browser, live_server, transactional_db):
    """`tab()` opens a new browser, and `tab(actor)` one that is signed in. Options go to Playwright's context."""
    opened = []

    def open_tab(who=None, **options):
        opened.append(Tab(browser, live_server.url, **options))
        for name, cookie in client_of(who).cookies.items() if who else ():
            opened[-1].context.add_cookies([{"name": name, "value": cookie.value, "url": live_server.url}])
        return opened[-1]

    yield open_tab
    for each in opened:
        each.context.close()
    assert [fault for each in opened for fault in each.faults] == []


@pytest.fixture
def world(transactional_db):
    return usual_world()
