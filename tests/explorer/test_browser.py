"""One visit in a real browser. It skips without Chromium or Chrome."""

import shutil

import pytest

import netsim as ns

playwright = pytest.importorskip("playwright.sync_api")
BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
def test_a_visit(marked_up):
    (parameter,), problems, requests = marked_up.params, [], []
    with ns.explore(marked_up, browser=False) as explorer, playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=BROWSER, args=OFFLINE).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))

        def settled(selector):
            page.wait_for_selector('body[aria-busy="false"]')
            return page.locator(selector).first

        page.goto(explorer.url)
        assert settled("h1").inner_text() == marked_up.name
        assert page.locator(".slider p").inner_text() == marked_up.meanings[parameter]
        assert page.locator("img").count() == 0
        before = settled("#table").inner_text()
        page.locator(".slider [type=range]").fill("0.3")
        assert settled("#table").inner_text() != before
        assert explorer.model.params == {parameter: 0.3}

        shades = set()
        for key in ("Home", "End"):
            page.locator("#frame").press(key)
            shades.add(page.locator(".unit").first.get_attribute("fill"))
        assert len(shades) == 2

        with page.expect_download() as download:
            page.click("#save")
        assert ns.load(download.value.path()).params == {parameter: 0.3}
    assert problems == []
    assert all(url.startswith(explorer.url) for url in requests)
