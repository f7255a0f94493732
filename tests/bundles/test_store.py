import json

import numpy as np
import pandas as pd
import pytest

import bonecore
from bonecore import InputError
from bonecore.bundles.store import SHIPPED, read_bundle, save_model, shipped_names
from bonecore.cohorts.simulated import simulated_cohort
from tests.faults.mutations import with_array, with_document

BUNDLE = (SHIPPED / "bone-status.bonecore").read_bytes()
PATIENTS = simulated_cohort(5)


def test_a_saved_model_gives_the_same_answers(tmp_path):
    model = bonecore.load_model("bone-status")
    save_model(model, tmp_path / "copy")
    copy = bonecore.load_model(tmp_path / "copy")
    assert copy.card == model.card
    pd.testing.assert_frame_equal(copy.predict(PATIENTS), model.predict(PATIENTS))


def test_the_shipped_bundles_are_small_and_all_open():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 30e6
    assert [bonecore.load_model(name).name for name in shipped_names()] == shipped_names()


def test_a_newer_format_asks_for_an_upgrade():
    newer = with_document(BUNDLE, lambda _: json.dumps({"format_version": 99, "content": {}}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        read_bundle(newer, "new.bonecore")


def test_a_pickled_array_is_refused():
    tampered = with_array(BUNDLE, "arrays/0.npy", lambda array: array.astype(object))
    with pytest.raises(InputError, match="damaged"):
        read_bundle(tampered, "x")


@pytest.mark.parametrize("name", ["bone-status", "bone-status-cnn-svm"])
def test_no_background_row_is_a_participant(name, nhanes_cohort):
    model = bonecore.load_model(name)
    participants = model.screen(nhanes_cohort).rows
    shared = np.isclose(participants[:, None], model.background[None]).mean(axis=2)
    assert shared.max() < 0.75
