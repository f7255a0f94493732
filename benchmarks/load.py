"""Ten browsers at once, each with a patient and a film of its own."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser, FilePayload, Page, expect

import bonecore
from benchmarks.dashboard import LAPTOP, chromium, serve, settle
from benchmarks.harness import Comparison, peak_megabytes
from benchmarks.inputs import dicom_file
from bonecore.clinical.wording import percent
from bonecore.imaging.phantom import phantom

BROWSERS = 10
FORGETFUL = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "5"}  # in place of two minutes
_PATIENCE_MS = 240_000


@dataclass(frozen=True)
class Visit:
    age: int
    weight_kg: int
    film: FilePayload
    page: Page


def film_of(seed: int, *, spacing_mm: float) -> FilePayload:
    pixels = phantom(seed, spacing_mm=spacing_mm).image.pixels
    data = dicom_file(pixels, PixelSpacing=[spacing_mm] * 2)
    return {"name": f"knee-{seed}.dcm", "mimeType": "application/dicom", "buffer": data}


@contextmanager
def crowd(browser: Browser, url: str, films: Sequence[FilePayload]) -> Iterator[list[Visit]]:
    """Each step is taken in every browser before any is waited for."""
    with ExitStack() as stack:
        contexts = [stack.enter_context(browser.new_context(viewport=LAPTOP)) for _ in films]
        visits = [
            Visit(55 + 3 * n, 80 - 4 * n, film, context.new_page())
            for n, (film, context) in enumerate(zip(films, contexts, strict=True))
        ]
        for step in (_arrive, _enter_patient, _upload_film, _ask_for_features):
            for visit in visits:
                step(visit, url)
        yield visits


def check(visit: Visit) -> str:
    """The browser must get what the library gives for its input. Gives its download's link."""
    page = visit.page
    with page.expect_download() as download:
        page.get_by_role("button", name="Features (CSV)").click()
    got = pd.read_csv(Path(download.value.path())).iloc[0]
    image = bonecore.read_radiograph(visit.film["buffer"])
    features = bonecore.patellar_radiomics(image, center=(got["x"], got["y"]))
    pd.testing.assert_series_equal(got[list(features)], pd.Series(features), check_names=False)
    expect(page.get_by_test_id("stException")).to_have_count(0)

    patient = pd.DataFrame([{"age": visit.age, "sex": "female", "weight_kg": visit.weight_kg}])
    risk = bonecore.load_model().predict(patient)["p_osteoporosis"].item()
    page.get_by_role("link", name="Patient").first.click()
    expect(page.locator(".bc-advice")).to_be_visible(timeout=_PATIENCE_MS)
    expect(page.locator(".bc-figures b").last).to_have_text(percent(risk), timeout=_PATIENCE_MS)
    return download.value.url


def run() -> Iterator[Comparison]:
    films = [film_of(seed, spacing_mm=0.07) for seed in range(BROWSERS)]  # 2571 × 3000 pixels
    with serve(env=FORGETFUL) as (url, process), chromium() as browser:
        server = psutil.Process(process.pid)

        def left_after(films: Sequence[FilePayload]) -> float:
            with crowd(browser, url, films) as visits:
                for visit in visits:
                    check(visit)
            time.sleep(10)
            return server.memory_info().rss / 1e6

        one, ten = left_after(films[:1]), left_after(films)
        peak = peak_megabytes(process.pid)
    what = "Ten browsers at once, each with a patient and a 2571 × 3000 film"
    yield Comparison(f"{what}: peak memory", peak, 3000, "3 GB", 1, "MB")
    yield Comparison("The same, once they have left", ten, one, "after one browser", 1.25, "MB")


def _arrive(visit: Visit, url: str) -> None:
    visit.page.set_default_timeout(_PATIENCE_MS)
    visit.page.goto(f"{url}/patient", wait_until="commit")


def _enter_patient(visit: Visit, url: str) -> None:
    visit.page.get_by_role("radio", name="Female").click()
    for label, value in (("Age (years)", visit.age), ("Weight (kg)", visit.weight_kg)):
        visit.page.get_by_role("textbox", name=label).fill(str(value))
        visit.page.keyboard.press("Enter")


def _upload_film(visit: Visit, url: str) -> None:
    visit.page.locator(".bc-figures").wait_for()
    settle(visit.page)
    visit.page.get_by_role("link", name="Radiograph").first.click()
    visit.page.get_by_text("Read a knee radiograph").wait_for()
    visit.page.locator("input[type=file]").set_input_files(visit.film)


def _ask_for_features(visit: Visit, url: str) -> None:
    visit.page.get_by_role("tab", name="Features").click()
