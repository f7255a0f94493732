"""Every feature through the API, the command and the page, at the usual size and ten times that."""

import shutil
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, islice

import pandas as pd
import shap
from lime.lime_tabular import LimeTabularExplainer
from playwright.sync_api import Browser

from benchmarks import clicks
from benchmarks.clicks import Click, chart, choose, download, enter, link, press, shows, upload
from benchmarks.dashboard import chromium, serve
from benchmarks.harness import bare_round_trip, figure, python, ratio, row, steady_seconds
from benchmarks.inputs import film, patients, phantoms, scratch, table
from bonecore import load_model, patellar_radiomics, read_radiograph, read_table
from bonecore.assessment.assess import Assessment, assess
from bonecore.assessment.case import Case
from bonecore.assessment.film import network_readout
from bonecore.bundles.store import shipped_names
from bonecore.imaging.batch import Request, measure_films
from bonecore.imaging.films import list_films
from bonecore.imaging.finder import find_knee
from bonecore.imaging.radiograph import Point, Radiograph
from bonecore.reports.card import card_text
from bonecore.reports.clinic_list import clinic_list
from bonecore.reports.cohort.scored import ScoredTable
from bonecore.reports.cohort.view import Choices, View
from bonecore.reports.fhir import risk_assessment
from bonecore.reports.patient_pdf import patient_pdf
from bonecore.reports.spreadsheets import to_csv
from bonecore.studies.external import validate_model
from bonecore.studies.plan import plan_study
from bonecore.studies.run import run_plan
from bonecore.studies.settings import Settings

COLUMNS = ("Feature", "Size", "API", "Command", "Page", "Peer", "Peer's figure", "API to peer")

Work = Callable[[int], object]
_OUTCOME = "bone_status"


@dataclass(frozen=True)
class Peer:
    name: str
    work: Work
    most: int | None = None  # a larger size is extrapolated from this one, in proportion


@dataclass(frozen=True)
class Feature:
    """Each door is a function of the size. On a page, the last click is the one that is timed."""

    name: str
    size: int
    unit: str
    api: Work
    command: Callable[[int], Sequence[object]] | None = None
    page: Callable[[int], Sequence[Click]] | None = None
    peer: Peer | None = None
    one_at_a_time: tuple[str, ...] = ()  # the doors that have no larger size


@cache
def _knee(megapixels: int) -> tuple[Radiograph, Point]:
    image = read_radiograph(film(megapixels))
    roi = find_knee(image).roi
    assert roi
    return image, roi


def _assessed(count: int) -> list[Assessment]:
    """As yet undiagnosed, so that each gets an estimate."""
    rows = patients(count).filter(load_model().predictor.inputs).to_dict("records")
    return [assess(Case.from_row(patient)) for patient in rows]


def _scored(name: str, count: int) -> object:
    return load_model(name).predict(patients(count)), load_model(name).explain(patients(count))


def _explain(name: str, count: int) -> list[object]:
    return ["predict", table(count), "--model", name, "--explain"]


def _report(kind: str, count: int) -> list[object]:
    path = scratch("undiagnosed.csv")
    patients(count).filter(load_model().predictor.inputs).to_csv(path, index=False)
    return ["report", path, "--format", kind, "-o", scratch("report")]


def _cohort_file(count: int) -> bytes:
    scored = _explained(count)
    cohort = scored.cohort(scored.outcomes()[0])
    return View(scored, cohort, "", [], Choices()).html(patient_rows=False)


@cache
def _explained(count: int) -> ScoredTable:
    scored = ScoredTable(load_model(), patients(count))
    list(scored.explaining.advance())
    return scored


def _with_shap(count: int) -> object:
    rows = load_model().screen(patients(1000)).rows[:count]
    return _shap_explainer()(rows, silent=True)


@cache
def _shap_explainer() -> shap.Explainer:
    model = load_model()
    background = model.screen(patients(1000)).rows[-100:]
    explainer = shap.Explainer(model.predictor.probabilities, background)
    explainer(background[:1], silent=True)  # compiles
    return explainer


def _with_lime(count: int) -> object:
    model = load_model()
    rows = pd.DataFrame(model.screen(patients(1000)).rows).fillna(0).to_numpy()
    explainer = LimeTabularExplainer(rows)
    return [explainer.explain_instance(row, model.predictor.probabilities) for row in rows[:count]]


_PATIENT = link("Patient", shows("Woman of 62"))
_RADIOGRAPH = link("Radiograph", shows("Open the phantom"))
_STUDY = link("Study", shows("Image study"))
_NEW_STUDY = (_STUDY, press("New study", shows("Try simulated patients")))
_SAVE = (_PATIENT, clicks.EXAMPLE, clicks.PDF[0])


def _in_cohort(count: int) -> list[Click]:
    own = press("Your table", shows("stays in this tab"))
    return [
        link("Cohort", chart()),
        own,
        upload(table(count), f"{shows('Ranking shift')} && {chart()}"),
    ]


FEATURES = (
    Feature(
        "Read and check a CSV", 10_000, "rows",
        lambda n: read_table(table(n)),
        page=lambda n: [*_NEW_STUDY, upload(table(n), shows("Outcome"))],
        peer=Peer("`pandas.read_csv`, unchecked", lambda n: pd.read_csv(table(n))),
    ),
    Feature(
        "Read and check a workbook", 1000, "rows",
        lambda n: read_table(table(n, "xlsx")),
        page=lambda n: [*_NEW_STUDY, upload(table(n, "xlsx"), shows("Outcome"))],
        peer=Peer("`pandas.read_excel`", lambda n: pd.read_excel(table(n, "xlsx"))),
    ),
    Feature(
        "Write a CSV", 10_000, "rows",
        lambda n: to_csv(patients(n)),
        peer=Peer("`DataFrame.to_csv`", lambda n: patients(n).to_csv(index=False)),
    ),
    Feature(
        "Predict", 10_000, "patients",
        lambda n: load_model().predict(patients(n)),
        lambda n: ["predict", table(n)],
    ),
    Feature(
        "Estimate and advice", 1, "patient",
        _assessed,
        partial(_report, "text"),
        lambda n: [_PATIENT, clicks.EXAMPLE],
        one_at_a_time=("command", "page"),
    ),
    Feature(
        "SHAP", 1000, "patients",
        lambda n: load_model().explain(patients(n)),
        partial(_explain, "bone-status"),
        _in_cohort,
        Peer("shap.Explainer", _with_shap, 20),
    ),
    Feature(
        "SHAP of the CNN-SVM", 1, "patient",
        partial(_scored, "bone-status-cnn-svm"),
        partial(_explain, "bone-status-cnn-svm"),
        lambda n: [
            _PATIENT, clicks.EXAMPLE,
            press("Units and model", shows("bone-status-cnn-svm", "body")),
            press("bone-status-cnn-svm", shows("bone-status-cnn-svm:")),
        ],
        one_at_a_time=("page",),
    ),
    Feature(
        "LIME", 1, "patient",
        lambda n: [load_model().lime(patients(n).iloc[[row]]) for row in range(n)],
        page=lambda n: [_PATIENT, clicks.EXAMPLE, press("LIME", chart("(LIME)"))],
        peer=Peer("LimeTabularExplainer", _with_lime),
        one_at_a_time=("page",),
    ),
    Feature(
        "PDF report", 1, "patient",
        lambda n: list(map(patient_pdf, _assessed(n))),
        partial(_report, "pdf"),
        lambda n: [*_SAVE, download("Report (PDF)")],
        one_at_a_time=("command", "page"),
    ),
    Feature(
        "FHIR report", 1, "patient",
        lambda n: list(map(risk_assessment, _assessed(n))),
        partial(_report, "fhir"),
        lambda n: [*_SAVE, download("FHIR RiskAssessment")],
        one_at_a_time=("command", "page"),
    ),
    Feature(
        "Clinic list", 100, "patients",
        lambda n: clinic_list(patients(n), load_model()),
        page=lambda n: [
            _PATIENT, press("Clinic list", shows("simulated list")),
            upload(table(n), shows("by risk")),
        ],
    ),
    Feature(
        "Vertebral fracture, with SHAP", 1, "patient",
        partial(_scored, "vertebral-fracture"),
        partial(_explain, "vertebral-fracture"),
        lambda n: clicks.example_on("Fracture"),
        one_at_a_time=("page",),
    ),
    Feature(
        "Hip or knee, with SHAP", 1, "patient",
        partial(_scored, "hip-or-knee"),
        partial(_explain, "hip-or-knee"),
        lambda n: clicks.example_on("Hip or knee"),
        one_at_a_time=("page",),
    ),
    Feature(
        "Read a film and find the patella", 4, "megapixels",
        lambda n: find_knee(read_radiograph(film(n))),
        lambda n: ["inspect", film(n)],
        lambda n: [_RADIOGRAPH, upload(film(n), clicks.FILM_IS_DRAWN)],
    ),
    Feature(
        "Radiomics of one film", 4, "megapixels",
        lambda n: patellar_radiomics(*_knee(n)),
        lambda n: ["radiomics", film(n)],
        lambda n: [_RADIOGRAPH, upload(film(n), clicks.READOUT)],
        Peer("PyRadiomics", lambda n: patellar_radiomics(*_knee(n), engine="pyradiomics"), 4),
    ),
    Feature(
        "Radiomics of a folder", 8, "phantoms",
        lambda n: list(measure_films([Request(f) for f in list_films([phantoms(n)])], jobs=2)),
        lambda n: ["radiomics", phantoms(n)],
        lambda n: [
            _STUDY, press("Image study", shows("Folder or zip")),
            enter("Folder or zip", phantoms(n)),
            upload(phantoms(n).with_suffix(".csv"), shows("Match the films")),
            press("Match the films", shows("Flow of films")),
        ],
    ),
    Feature(
        "Whole knee with Grad-CAM", 4, "megapixels",
        lambda n: network_readout(load_model("knee-dtct"), _knee(n)[0]),
        page=lambda n: [
            _RADIOGRAPH, upload(film(n), clicks.READOUT),
            press("Whole knee", shows("Grad-CAM for")),
        ],
    ),
    Feature(
        "Every cohort view as one file", 1000, "patients",
        _cohort_file,
        page=lambda n: [*_in_cohort(n), download("All views as one file")],
    ),
    Feature(
        "Train: the default study", 300, "patients",
        lambda n: run_plan(plan_study(patients(n), Settings(_OUTCOME)), jobs=2),
        lambda n: ["train", table(n), "--outcome", _OUTCOME],
        lambda n: [
            *_NEW_STUDY, upload(table(n), shows("Start the study")),
            press("Start the study", shows("Majority class")),
        ],
    ),
    Feature(
        "Validate", 1000, "patients",
        lambda n: validate_model(load_model(), patients(n), Settings(_OUTCOME)).validation,
        lambda n: ["validate", table(n), "--outcome", _OUTCOME],
        lambda n: [
            _STUDY, press("Validate a model", shows("never met")),
            upload(table(n), shows("Beside its card")),
        ],
    ),
    Feature(
        "Model card", 1, "card",
        lambda n: [card_text(load_model(name)) for name in islice(cycle(shipped_names()), n)],
        lambda n: ["models", "bone-status"],
        lambda n: [link("Models", chart()), choose("Model", "hip-or-knee", shows("Odds ratio"))],
        one_at_a_time=("command", "page"),
    ),
)  # fmt: skip


def run() -> Iterator[str]:
    start_up = steady_seconds(lambda: python("-c", "import pandas"))
    floor = "Yardsticks: importing pandas; a bare round trip"
    yield row(floor, "", "", figure(start_up), figure(bare_round_trip()), "", "", "")
    with serve() as (url, _), chromium() as browser:
        doors: dict[str, Callable[..., float]] = {
            "api": lambda work, size: _warm_seconds(partial(work, size)),
            "command": lambda line, size: steady_seconds(
                partial(python, "-m", "bonecore", *line(size))
            ),
            "page": lambda path, size: _in_browser(browser, url, path(size)),
        }
        for feature in FEATURES:
            yield from _rows(feature, doors)


def _rows(feature: Feature, doors: dict[str, Callable[..., float]]) -> Iterator[str]:
    usual: dict[str, float] = {}
    for size in (feature.size, 10 * feature.size):
        cells, taken = [], {}
        for door, timed in doors.items():
            way = getattr(feature, door)
            if way is None or (size > feature.size and door in feature.one_at_a_time):
                cells.append("one at a time" if way else "")
                continue
            try:
                taken[door] = timed(way, size)
                growth = f" ({ratio(taken[door] / usual[door])})" if door in usual else ""
                cells.append(figure(taken[door]) + growth)
            except Exception:
                traceback.print_exc()
                cells.append("FAILED")
        name, amount = ("", f"{size:,}") if usual else (feature.name, f"{size:,} {feature.unit}")
        yield row(name, amount, *cells, *_beside(feature.peer, size, taken.get("api")))
        usual = taken


def _beside(peer: Peer | None, size: int, ours: float | None) -> tuple[str, str, str]:
    if peer is None or ours is None:
        return "", "", ""
    sample = min(size, peer.most or size)
    theirs = _peer_seconds(peer, sample) * size / sample
    return peer.name + f", from {sample}" * (sample < size), figure(theirs), ratio(ours / theirs)


@cache
def _peer_seconds(peer: Peer, size: int) -> float:
    return _warm_seconds(partial(peer.work, size))


def _warm_seconds(work: Callable[[], object]) -> float:
    work()  # makes the inputs and loads the libraries
    return steady_seconds(work)


def _in_browser(browser: Browser, url: str, path: Sequence[Click]) -> float:
    shutil.rmtree(scratch("workspace") / "users", ignore_errors=True)
    return clicks.visit(browser, url, path, reading_s=2)[-1]
