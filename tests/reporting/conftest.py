import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync"]  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page from the disk. The test fails if the page asks for anything else, or reports a fault."""
    context, faults = browser.new_context(viewport={"width": 1360, "height": 900}, offline=True), []
    file = tmp_path / "opened.html"
    context.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on(
        "console", lambda message: message.type in ("error", "warning") and faults.append(message.text)
    )

    def open_page(content):
        file.write_bytes(content)
        page = context.new_page()
        page.goto(file.as_uri())
        if b'id="data"' in content:
            page.wait_for_selector("body.ready")
        return page

    yield open_page
    context.close()
    assert not faults, faults[0]
