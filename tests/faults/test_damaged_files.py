"""Whatever a reader is given, it refuses with a message or gives something that works."""

import json
import math
from contextlib import suppress
from datetime import date
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bonecore import InputError
from bonecore.assessment.assess import assess
from bonecore.assessment.case import Case, case_file, read_case
from bonecore.bundles.store import SHIPPED, bundle_bytes, read_bundle
from bonecore.charts.validation import CHARTS
from bonecore.cli import main
from bonecore.cohorts.fhir import read_fhir
from bonecore.cohorts.roi_list import read_roi_list
from bonecore.imaging.radiograph import Point, Radiograph, Spacing, Subject
from bonecore.reports.card import card_text
from bonecore.reports.patient_note import text_summary
from tests.cohorts.test_fhir import ICD10, PATIENT, bundle, condition, observation, prescription
from tests.faults.mutations import (
    members_of,
    mutated_bytes,
    mutated_json,
    with_any_array_changed,
    with_array,
    with_document,
)

STORED = Path(__file__).parents[1] / "stored" / "format-1"
ANSWERS = json.loads((STORED / "answers.json").read_text())
BUNDLES = {name: (STORED / "bundles" / f"{name}.bonecore").read_bytes() for name in ANSWERS}
# XGBoost and CatBoost parse their own bytes, and only the zip's checksum guards those.
OUR_OWN = [name for name in BUNDLES if "boost" not in name]
CASE = (STORED / "case.bonecase").read_bytes()
DOSAGE = {
    "timing": {"repeat": {"frequency": 2, "period": 1, "periodUnit": "d"}},
    "doseAndRate": [{"doseQuantity": {"value": 5, "code": "mg"}}],
}
FHIR = json.dumps(
    bundle(
        PATIENT | {"name": [{"family": "Ng", "given": ["Jo"]}]},
        observation("29463-7", 60, "kg"),
        bundle(
            condition(ICD10, "M05.9") | {"onsetDateTime": "2020"},
            observation("80948-3", -2.6, "{T-score}"),
            prescription("Prednisone", dosageInstruction=[DOSAGE]),
        ),
    )
).encode()

randoms = st.integers(0, 2**32).map(Random)


def use_bundle(data, name):
    try:
        model = read_bundle(data, "x")
    except InputError:
        return
    assert card_text(model)
    assert all(chart(model.card.validation).data for chart, _ in CHARTS)
    patient = pd.DataFrame([ANSWERS[name]["patient"]])
    found = model.predict(patient).iloc[0]
    risk = model.explain(patient).base[0, 0]
    if np.isnan(risk):
        assert found["note"]
    else:
        assert found.iloc[1:-1].sum() == pytest.approx(1, abs=1e-4)


def use_case(data):
    with suppress(InputError):
        case = read_case(data, "x")
        assert read_case(case_file(case), "x").values == case.values
        assert text_summary(assess(Case(case.values, case.identifier))).encode()


def use_fhir(data):
    with suppress(InputError):
        found = read_fhir(data, today=date(2026, 6, 15))
        assert all(isinstance(v, str) or math.isfinite(v) for v in found.values.values())
        sources = (taken.source for taken in found.taken)
        "".join([found.identifier, found.name, *found.passed_over, *sources]).encode()


@given(st.sampled_from([b"", b"PK\x03\x04", b"PK\x05\x06", b"{"]), st.binary())
def test_arbitrary_bytes_are_refused(start, rest):
    for read in (lambda data: read_bundle(data, "x"), lambda data: read_case(data, "x"), read_fhir):
        with pytest.raises(InputError):
            read(start + rest)


@given(st.sampled_from(sorted(BUNDLES)), randoms)
def test_a_bundle_with_damaged_bytes_is_refused_or_unharmed(name, random):
    with suppress(InputError):
        model = read_bundle(mutated_bytes(BUNDLES[name], random), "x")
        assert bundle_bytes(model) == bundle_bytes(read_bundle(BUNDLES[name], "x"))


@settings(max_examples=100)
@given(st.sampled_from(OUR_OWN), randoms)
def test_a_bundle_with_a_changed_field_is_refused_or_works(name, random):
    use_bundle(with_document(BUNDLES[name], lambda text: mutated_json(text, random)), name)


@settings(max_examples=100)
@given(st.sampled_from(OUR_OWN), randoms)
def test_a_bundle_with_a_changed_array_is_refused_or_works(name, random):
    use_bundle(with_any_array_changed(BUNDLES[name], random), name)


@pytest.mark.parametrize("name", ["logistic", "decision-tree", "texture-fusion", "recalibrated"])
def test_an_array_cut_to_one_value_is_never_stretched_into_another_answer(name):
    patient = pd.DataFrame([ANSWERS[name]["patient"]])
    for member in members_of(BUNDLES[name]).keys() - {"content.json"}:
        with suppress(InputError):
            model = read_bundle(with_array(BUNDLES[name], member, lambda a: a[..., :1]), "x")
            assert model.predict(patient).iloc[0, -2] == pytest.approx(ANSWERS[name]["risk"])


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("logistic", '"inputs":["age"', '"inputs":["shoe size"'),
        ("logistic", '"classes":["normal",', '"classes":['),
        ("logistic", '"rounds":1', '"rounds":1000000000'),
        ("decision-tree", '"depth":', '"depth":1,"was":'),
        ("dtct-fusion", '"side":128', '"side":128000'),
    ],
)
def test_a_bundle_whose_parts_disagree_is_refused_as_it_opens(name, old, new):
    data = with_document(BUNDLES[name], lambda text: text.decode().replace(old, new))
    with pytest.raises(InputError, match="sent is damaged: its parts do not fit together"):
        read_bundle(data, "sent")


@pytest.mark.parametrize("path", sorted(SHIPPED.iterdir()), ids=lambda path: path.stem)
def test_a_shipped_bundle_is_sound_and_survives_a_round_trip(path):
    saved = bundle_bytes(read_bundle(path.read_bytes(), path.name))
    assert bundle_bytes(read_bundle(saved, path.name)) == saved


@given(randoms)
def test_a_damaged_case_is_refused_or_works(random):
    use_case(mutated_bytes(CASE, random))
    use_case(with_document(CASE, lambda text: mutated_json(text, random)))
    use_case(with_any_array_changed(CASE, random))


@given(
    st.dictionaries(st.text(), st.text() | st.floats(allow_nan=False, allow_infinity=False)),
    st.text(),
    arrays(
        st.sampled_from(["u1", "u2", "i2", "i4", "f4", "f8"]), (16, 17), elements=st.integers(0, 99)
    ),
    st.builds(Spacing, st.floats(0.01, 5), st.floats(0.01, 5)),
    st.builds(Point, st.floats(0, 16), st.floats(0, 15)),
    st.dates(),
)
def test_a_case_survives_a_round_trip_exactly(values, identifier, pixels, spacing, roi, taken):
    film = Radiograph(pixels, spacing, "test", Subject(identifier), taken=taken)
    read = read_case(case_file(Case(values, identifier, film, roi)), "x")
    assert (read.values, read.identifier, read.roi) == (values, identifier, roi)
    assert vars(read.film) | {"pixels": None} == vars(film) | {"pixels": None}
    np.testing.assert_array_equal(read.film.pixels, pixels, strict=True)


@settings(max_examples=300)
@given(randoms)
def test_a_damaged_fhir_bundle_is_refused_or_gives_finite_values(random):
    use_fhir(mutated_bytes(FHIR, random))
    use_fhir(mutated_json(FHIR, random))


@given(randoms)
def test_a_damaged_roi_list_is_refused_or_gives_finite_centres(random):
    with suppress(InputError):
        for roi in read_roi_list(mutated_bytes((STORED / "rois.csv").read_bytes(), random)):
            assert roi.problem or all(map(math.isfinite, roi.center))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-200], "is damaged"),
        (lambda data: with_document(data, lambda _: '{"format_version":2}'), "Upgrade BoneCore"),
    ],
    ids=["cut short", "newer"],
)
def test_a_command_says_what_is_wrong_with_a_bundle_or_a_case(tmp_path, capsys, damage, message):
    for command, name, data in (
        ("models", "a.bonecore", BUNDLES["svm"]),
        ("report", "a.bonecase", CASE),
    ):
        (tmp_path / name).write_bytes(damage(data))
        assert main([command, str(tmp_path / name)]) == 2
        [line] = capsys.readouterr().err.splitlines()
        assert line.startswith(f"bonecore: {name} ")
        assert message in line
