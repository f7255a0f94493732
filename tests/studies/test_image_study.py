"""An image study of generated knees, and what its bundle does for a new film."""

import zipfile
from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from msgspec import structs

from bonecore import load_model, read_table
from bonecore.assessment.assess import assess
from bonecore.assessment.fusion import fused_readout
from bonecore.assessment.identity import case_of
from bonecore.bundles.store import save_model
from bonecore.cli import main
from bonecore.cohorts.phantoms import phantom_patients
from bonecore.imaging.films import list_films
from bonecore.imaging.phantom import phantom
from bonecore.imaging.radiograph import Point
from bonecore.imaging.radiomics.engine import features_at
from bonecore.models.dtct.architecture import COMPACT
from bonecore.reports.image_study import image_study_report
from bonecore.reports.patient_note import text_summary
from bonecore.reports.patient_pdf import patient_pdf
from bonecore.storage import pack, unpack
from bonecore.studies.guards import Rules, guarded
from bonecore.studies.images.measure import measure
from bonecore.studies.images.result import ImageResult
from bonecore.studies.images.run import analyse
from bonecore.studies.images.scanners import scanner_check
from bonecore.studies.images.settings import Analysis, Intake
from bonecore.studies.images.survey import survey_films
from bonecore.studies.images.worklist import Worklist
from bonecore.studies.settings import Settings
from bonecore.validation.engine import Protocol

QUICK = Analysis(labels="DXA", resample=0.3, least_icc=0.75, folds=3, repeats=1)


def quietly(share, what):
    assert 0 <= share <= 1


@pytest.fixture(scope="module")
def survey(phantom_films):
    sheet = read_table(phantom_films / "patients.csv")
    return survey_films(phantom_films, list_films([phantom_films]), sheet, Intake(), quietly)


@pytest.fixture(scope="module")
def measured(survey):
    return measure(Worklist(survey.films), None, QUICK, quietly)


@pytest.fixture(scope="module")
def result(survey, measured):
    stored = pack(analyse(survey, measured, QUICK, quietly), version=1)
    return unpack(stored, ImageResult, version=1, name="The result")


@pytest.fixture(scope="module")
def bundle(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "knees.bonecore"
    save_model(result.model(), path)
    return path


def knee(t_score, spacing_mm=0.3, **film):
    drawn = phantom(seed=1, t_score=t_score, spacing_mm=spacing_mm)
    return replace(case_of(replace(drawn.image, **film)), roi=drawn.roi)


def with_rows(measured, change):
    films = (replace(f, row=replace(f.row, **change(at))) for at, f in enumerate(measured.films))
    return replace(measured, films=tuple(films))


def test_a_new_film_moves_the_estimate_and_the_pdf_says_so(bundle):
    model = load_model(bundle)
    weak, strong = (assess(knee(t_score), film_model=model) for t_score in (-3.6, -0.8))
    assert weak.film_counts
    assert strong.film_counts
    assert weak.estimate.risk > 0.6 > 0.2 > strong.estimate.risk
    assert weak.film.clinical == strong.film.clinical
    assert weak.explanations[0].probability == pytest.approx(weak.estimate.risk)
    printed = pypdfium2.PdfDocument(patient_pdf(weak))[0].get_textpage().get_text_range()
    for words in ("It counts towards the estimate", "simulated people", model.name):
        assert words in " ".join(printed.split())
    assert "includes the knee radiograph" in text_summary(weak)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (lambda: knee(-3, simulated=False), "simulated patients"),
        (lambda: knee(-3).with_values({"sex": "male"}), "outside the population"),
        (lambda: knee(-3, spacing_mm=0.4), "this film's are 0.4 mm"),
        (lambda: knee(3), "this film's texture lies outside"),
    ],
)
def test_a_film_unlike_the_studys_leaves_the_estimate_alone(bundle, case, reason):
    found = assess(case := case(), film_model=load_model(bundle))
    assert reason in "; ".join(found.film.fused.evidence.reasons)
    assert found.readout == assess(case).readout
    assert found.source.name == "bone-status"


def test_a_film_with_no_roi_is_not_scored(bundle):
    found = assess(replace(knee(-3), roi=None), film_model=load_model(bundle))
    assert "ROI" in found.film_note
    assert found.source.name == "bone-status"


def test_a_network_does_not_count_a_film_that_the_study_would_have_left_out(bundle):
    model, sound = load_model(bundle), knee(-3)
    scores = fused_readout(model, sound).inputs[list(model.predictor.image.inputs)].to_numpy()
    network = SimpleNamespace(architecture=COMPACT, scores=lambda _: scores)
    model = structs.replace(model, predictor=structs.replace(model.predictor, network=network))
    pixels, (x, y) = sound.film.pixels.copy(), map(round, sound.roi)
    pixels[y - 4 : y + 4, x - 30 : x + 30] = pixels.max()
    wired = replace(sound, film=replace(sound.film, pixels=pixels))
    assert fused_readout(model, sound).fused.evidence.validated
    assert "a sound ROI" in fused_readout(model, wired).fused.evidence.summary


def test_the_report_refuses_a_film_model_that_is_not_fused(tmp_path, capsys):
    (table := tmp_path / "one.csv").write_text("age,sex,weight_kg\n70,female,60\n")
    assert main(["report", str(table), "--film-model", "knee-dtct"]) == 2
    assert "not a model from an image study" in capsys.readouterr().err


def test_a_finer_film_is_resampled_as_the_bundle_says(bundle):
    model, fine = load_model(bundle), knee(-3, spacing_mm=0.15)
    halved = fine.film.pixels.reshape(700, 2, 600, 2).mean(axis=(1, 3))
    coarse = replace(fine.film, pixels=halved).calibrated(0.3)
    centre = Point(*((at - 0.5) / 2 for at in fine.roi))
    (expected,) = features_at(coarse, [centre], model.predictor.image.inputs)
    given = assess(fine, film_model=model).film.inputs.iloc[0]
    assert given[list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)


def test_only_stable_features_are_used(result):
    assert min(result.icc[name] for name in result.model().predictor.image.inputs) >= 0.75
    assert min(filter(None, result.icc.values())) < 0.75


def test_shuffled_labels_stay_exploratory(survey, measured):
    statuses = np.random.default_rng(0).permutation([film.row.status for film in measured.films])
    shuffled = with_rows(measured, lambda at: {"status": str(statuses[at])})
    result = analyse(survey, shuffled, QUICK, quietly)
    assert result.model().card.validation.auc["osteoporosis"].low < 0.5
    assert result.verdict().startswith("Exploratory")
    assert not assess(knee(-3), film_model=result.model()).film_counts


def test_a_film_that_only_shows_its_scanner_does_not_count(survey, measured):
    films = (replace(film, scanner=film.row.status) for film in measured.films)
    result = analyse(survey, replace(measured, films=tuple(films)), QUICK, quietly)
    assert "The scanner alone predicts" in result.scanners.note
    assert result.evidence().reasons == ("it has not been shown to add to the clinical variables",)


def test_scanners_that_share_the_patients_evenly_are_cleared():
    cohort = guarded(phantom_patients(200), Settings("t_score"), Rules())
    table, predicts = scanner_check(cohort, pd.Series(["A", "B"] * 100), Protocol())
    assert not predicts
    assert [row[:2] for row in table.rows] == [("A", "100"), ("B", "100")]


def test_neither_bundle_nor_report_names_a_patient_and_both_say_simulated(result, bundle):
    content = zipfile.ZipFile(BytesIO(bundle.read_bytes())).read("content.json")
    for shared in (content, image_study_report("Knees", result)):
        assert b"simulated-0" not in shared
        assert b"(simulated films)" in shared
