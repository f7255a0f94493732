"""Files as a release wrote them, from simulated patients. Never rewrite one; add the next format.

format-1/bundles/          between them, every kind of part that a bundle can hold
format-1/answers.json      what that release predicted with each
format-1/workspace/        a table study, an image study (less its films) and a saved model
format-1/study-result.zip  a result of several models
format-1/case.bonecase     opened in tests/assessment/test_case.py
format-1/rois.csv          opened in tests/studies/test_image_survey.py
"""

import json
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bonecore
from bonecore.models.fitted.predictor import _IMPLEMENTATIONS
from bonecore.studies.export import study_model
from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.result import read_result
from bonecore.studies.workspace import Workspace

STORED = Path(__file__).with_name("format-1")
ANSWERS = json.loads((STORED / "answers.json").read_text())
PATIENT = pd.DataFrame([ANSWERS["additive"]["patient"]])


@pytest.fixture
def workspace(tmp_path):
    return Workspace(shutil.copytree(STORED / "workspace", tmp_path / "restored"))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_bundle_still_gives_its_answer(name):
    model = bonecore.load_model(STORED / "bundles" / f"{name}.bonecore")
    patient = pd.DataFrame([ANSWERS[name]["patient"]])
    risk = pytest.approx(ANSWERS[name]["risk"], abs=1e-5)
    assert model.predict(patient)[f"p_{model.classes[-1]}"].item() == risk
    assert model.explain(patient)[0].probability == risk
    assert model.card.simulated


def test_a_stored_network_still_reads_a_picture():
    network = bonecore.load_model(STORED / "bundles/dtct-fusion.bonecore").predictor.network
    ramp = np.linspace(0, 1, 128 * 128, dtype=np.float32).reshape(1, 128, 128)
    assert network.probabilities(ramp)[0] == pytest.approx([0.24501, 0.34667, 0.40832], abs=1e-3)


def test_every_kind_of_part_has_an_example():
    tags = set()
    for path in STORED.parent.glob("format-*/bundles/*"):
        tags.update(
            re.findall(r'"type":"([\w-]+)"', zipfile.Path(path, "content.json").read_text("utf-8"))
        )
    assert tags == set(_IMPLEMENTATIONS)


def test_a_result_still_gives_its_rows_and_its_model():
    result = read_result((STORED / "study-result.zip").read_bytes(), "stored")
    assert len(result.predictions()) == 300
    risk = study_model(result, "again").predict(PATIENT)["p_osteoporosis"].item()
    assert risk == pytest.approx(ANSWERS["additive"]["risk"], abs=1e-6)


def test_a_workspace_still_has_its_table_study_and_the_model_saved_from_it(workspace):
    [study], [bundle] = workspace.studies(), workspace.bundles()
    assert (study.about().title, workspace.status(study).state) == ("Simulated ward", "done")
    table = study.table()
    assert table.shape == (200, 7)
    assert table.loc[0, ["id", "weight_kg", "ward"]].tolist() == ["simulated-1", 75.5, "east"]
    assert study.result().winner_auc.value == pytest.approx(0.7446932)
    saved, again = workspace.load(bundle), study_model(study.result(), "again")
    pd.testing.assert_frame_equal(saved.predict(table), again.predict(table))


def test_a_workspace_still_has_its_image_study_and_looks_for_its_films_where_it_now_is(workspace):
    [study] = ImageStudy.all_in(workspace)
    assert (study.setup().title, study.analysis().folds) == ("Phantoms", 2)
    assert workspace.queue.status(study.folder).state == "done"
    survey = study.survey()
    films = survey.films
    assert (len(films), Path(films[0].file)) == (70, study.folder / "phantoms/simulated-0001.dcm")
    first, second = study.worklist(survey), study.worklist(survey, second=True)
    assert [first.decision(film) for film in films[:3]] == ["accepted", "rejected", "not reviewed"]
    assert second.roi(films[0]).center == (77, 236)
    auc = study.result().model().card.validation.auc["osteoporosis"]
    assert auc.value == pytest.approx(0.8258621)
