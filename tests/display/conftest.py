import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("WORDSPACE_REQUIRE_BROWSER") else pytest.skip)("No chromium")
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def show(browser, tmp_path):
    """Open a description's report, and require that it made no request and raised no error."""
    path, pages, requests, errors = tmp_path / "report.html", [], [], []

    def opened(description=None, title="Topics", **device):
        if description:
            description.write_html(path, title)
        pages.append(page := browser.new_page(**device))
        page.set_default_timeout(15_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(path.as_uri())
        if device.get("java_script_enabled", True):
            page.wait_for_selector("body.ready")
        return page

    yield opened
    assert (set(requests), errors) == ({path.as_uri()}, [])
    for page in pages:
        page.close()
