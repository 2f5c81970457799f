"""How soon the explorer shows a slider's effect, in a real browser."""

import functools
import shutil
import statistics
from collections.abc import Iterator

import netsim as ns

from .tables import Row, attempt, duration, heading

NOTE = """\
From a slider's move until the frame after the page has drawn the answer, in headless Chromium at
1440 × 900. The first slider takes 20 steps."""
MODELS = "ddm", "spotlight", "dstp", "lba", "slam-stroop", "word-superiority", "eriksen"
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
MOVE = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const slider = document.querySelector(".slider [type=range]");
  const began = performance.now();
  slider.stepUp();
  slider.dispatchEvent(new Event("input"));
  while (document.body.ariaBusy === "true") await frame();
  await frame();
  return (performance.now() - began) / 1000;
}"""


def main(quick: bool) -> None:
    heading("The explorer", NOTE, "Model", "Method", "Median", "Slowest")
    attempt("explorer", functools.partial(moves, quick))


def moves(quick: bool) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        for name in MODELS[: 1 if quick else None]:
            with ns.explore(name, browser=False) as explorer:
                page.goto(explorer.url)
                page.wait_for_selector('body[aria-busy="false"]')
                times = [page.evaluate(MOVE) for _ in range(20)]
                method = page.inner_text("#method").removeprefix("By ")
            yield name, method, duration(statistics.median(times)), duration(max(times))
