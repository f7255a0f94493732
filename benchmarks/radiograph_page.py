"""The Radiograph page in Chromium: from an upload to the first view, and an ROI to its results."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks.clicks import FILM_IS_DRAWN
from benchmarks.dashboard import LAPTOP, chromium, serve, settle
from benchmarks.harness import Comparison, bare_round_trip, seconds
from benchmarks.inputs import CENTER, FILM, SPACING_MM, dicom_file, scratch
from bonecore.imaging.radiomics import patellar_radiomics
from bonecore.imaging.reading import read_radiograph

SIDE = 3000

_READOUT_IS_NEW = '(old) => document.querySelector(".st-key-bc-readout").textContent !== old'
_PAGE_IS_DONE = '() => document.querySelector("[data-test-script-state=notRunning]") !== null'


def run() -> Iterator[Comparison]:
    pixels = read_radiograph(FILM).pixels.astype(np.uint16) * 16
    below, beside = np.subtract(SIDE, pixels.shape).tolist()
    padded = np.pad(pixels, ((0, below), (0, beside)), "edge")
    film = dicom_file(padded, PixelSpacing=[SPACING_MM] * 2, PatientAge="068Y", PatientSex="F")
    path = scratch("knee.dcm")
    path.write_bytes(film)

    with serve() as (url, _), chromium() as browser:
        views = []
        for _ in range(4):
            for earlier in browser.contexts:
                earlier.close()
            page = browser.new_page(viewport=LAPTOP)
            page.set_default_timeout(120_000)
            page.goto(f"{url}/radiograph")
            views.append(_first_view(page, path))
        page.get_by_label("Weight (kg)").fill("58")  # so that each run has the estimate to draw too
        page.keyboard.press("Enter")
        drops = [_drop(page, 6 * (-1) ** turn, turn) for turn in range(11)]

    image = read_radiograph(film)
    stock = seconds(lambda: patellar_radiomics(image, CENTER, engine="pyradiomics"), 2)
    what, peer = f"Upload to first view, {SIDE} × {SIDE} DICOM", "one PyRadiomics extraction"
    yield Comparison(what, statistics.median(views[1:]), stock, peer, 1 / 2)
    yield Comparison("The same, first upload after a start", views[0], stock, peer, 1 / 2)
    readout, whole = np.median(drops, axis=0).tolist()
    bare, peer = bare_round_trip(), "bare round trip"
    yield Comparison("ROI drop to new radiomics results", readout, bare, peer, 10)
    yield Comparison("The same, with the waterfall and eight shifted ROIs", whole, bare, peer)


def _first_view(page: Page, path: Path) -> float:
    uploader = page.locator("input[type=file]")
    uploader.wait_for(state="attached")
    page.wait_for_timeout(3000)  # the time it takes to choose a file
    start = time.perf_counter()
    uploader.set_input_files(path)
    page.wait_for_function(f"() => {FILM_IS_DRAWN}")
    elapsed = time.perf_counter() - start
    page.locator("canvas[aria-busy=false]").wait_for()
    return elapsed


def _drop(page: Page, shift: int, turn: int) -> tuple[float, float]:
    """The time until the readout changes, and until the page has nothing more to do."""
    page.get_by_role("button", name="Full resolution").click()  # the ROI comes to the middle
    box = page.get_by_role("application").bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + shift, y + turn % 2)
    settle(page)
    old = page.locator(".st-key-bc-readout").text_content()
    start = time.perf_counter()
    page.mouse.up()
    page.wait_for_function(_READOUT_IS_NEW, arg=old)
    readout = time.perf_counter() - start
    page.wait_for_function(_PAGE_IS_DONE)
    return readout, time.perf_counter() - start
