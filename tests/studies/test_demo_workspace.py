import pytest

from bonecore import load_model
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.errors import InputError
from bonecore.studies.demo import DemoWorkspace
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings
from bonecore.studies.workspace import Origin
from tests.conftest import wait_until

ORIGIN = Origin("simulated.csv", simulated=True)
QUICK = Settings("t_score", inputs=("age", "weight_kg"), kinds=("logistic",), folds=2)


def test_a_cancelled_study_runs_again_to_the_figures_of_an_ordinary_one(workspace_root):
    workspace, table = DemoWorkspace(), simulated_cohort(400)
    study = workspace.start("Mine", table, QUICK, ORIGIN)
    workspace.queue.cancel(study.folder)
    assert workspace.queue.status(study.folder).state == "cancelled"
    workspace.restart(study)
    wait_until(lambda: not workspace.status(study).active)
    assert study.result().winner_auc == run_study(table, QUICK).winner_auc
    workspace.delete(study)
    assert workspace.studies() == [] and not workspace_root.exists()


@pytest.mark.parametrize(
    ("rows", "choices", "message"),
    [
        (2001, {}, "up to 2,000 rows"),
        (400, {"kinds": ("tabnet",), "folds": 2}, "without CNN-SVM or TabNet"),
        (400, {"repeats": 100}, "under a minute"),
    ],
)
def test_a_large_study_is_refused_before_it_starts(rows, choices, message):
    workspace = DemoWorkspace()
    with pytest.raises(InputError, match=message):
        workspace.start("Large", simulated_cohort(rows), Settings("t_score", **choices), ORIGIN)
    assert workspace.studies() == []


def test_a_tab_holds_three_models():
    workspace = DemoWorkspace()
    saved = [workspace.save(load_model()) for _ in range(3)]
    with pytest.raises(InputError, match="holds 3 models"):
        workspace.save(load_model())
    workspace.delete_bundle(saved[0])
    assert workspace.save(load_model()) == workspace.bundles()[0]
