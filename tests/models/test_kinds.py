import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, softmax
from sklearn.metrics import roc_auc_score
from statsmodels.stats.outliers_influence import variance_inflation_factor

from bonecore.models.fitted.chain import through
from bonecore.models.fitted.predictor import Predictor
from bonecore.models.fitted.tabnet import sparsemax
from bonecore.models.frozen import frozen
from bonecore.models.imputation import FILLS
from bonecore.models.platt import platt
from bonecore.models.prepared import Prepared
from bonecore.models.registry import IMPUTERS, KINDS, SAMPLERS, Task
from bonecore.models.selection import LowVif, MostlyKnown, importances, vif
from bonecore.storage import pack, unpack

FROM_A_LIBRARY = [
    name for name, kind in KINDS.items() if not kind.prepares_itself and name != "tabnet"
]


def sample(rows=240, classes=3, seed=0, cuts=(0.9, -0.5)):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6))
    latent = X[:, 0] - X[:, 1] + 0.6 * rng.normal(size=rows)
    return X, sum((latent > cut).astype(int) for cut in cuts[: classes - 1])


def estimator(kind):
    """With a tenth of its trees, which changes nothing that is tested here."""
    made = KINDS[kind].estimator(Task())
    sizes = [name for name in made.get_params() if name.endswith("n_estimators")]
    return made.set_params(**dict.fromkeys(sizes, 25))


def holds_a_row(data, X):
    """Whether any stored array has three values of one row together, as given or scaled."""
    versions = np.vstack([X, (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)])[:, :3]
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        arrays = [np.load(archive.open(n)) for n in archive.namelist() if n.endswith(".npy")]
    for array in arrays:
        views = [array.ravel(), array.T.ravel()]
        if array.dtype == np.uint8:  # a library's own format: floats at any alignment
            data = array.tobytes()
            views = [
                np.frombuffer(data, kind, (len(data) - start) // np.dtype(kind).itemsize, start)
                for kind in ("<f4", ">f4", "<f8")
                for start in range(np.dtype(kind).itemsize)
            ]
        for view in views:
            with np.errstate(all="ignore"):
                cells = view.astype(float).round(4)
            for start in np.flatnonzero(np.isin(cells[:-2], versions[:, 0].round(4))):
                if (np.abs(versions - cells[start : start + 3]) < 2e-4).all(axis=1).any():
                    return True
    return False


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", FROM_A_LIBRARY)
def test_stored_steps_give_the_librarys_own_answers(kind, classes):
    (X, y), (new, _) = sample(classes=classes), sample(seed=1)
    fitted = estimator(kind).classifier.fit(X, y)
    scores = through(frozen(fitted), new)
    if kind.startswith("xgboost-"):
        leaves = fitted.booster_.apply(new).astype(int)
        marked = fitted.leaves_(new)
        same_leaves = (leaves[:, None] == leaves[None]).sum(axis=2)
        np.testing.assert_array_equal((marked @ marked.T).toarray(), same_leaves)
        fitted, new = fitted.head_, marked
    if not hasattr(fitted, "predict_proba"):
        margins = scores if classes == 3 else scores[:, 1] - scores[:, 0]
        np.testing.assert_allclose(margins, fitted.decision_function(new), atol=1e-6)
    elif kind in ("decision-tree", "random-forest", "extra-trees", "nearest-neighbours"):
        np.testing.assert_allclose(np.exp(scores) - 0.01, fitted.predict_proba(new), atol=1e-6)
    else:
        np.testing.assert_allclose(softmax(scores, axis=1), fitted.predict_proba(new), atol=1e-5)


def test_tabnet_in_numpy_is_the_keras_network_and_holds_no_row():
    (X, y), (new, truth) = sample(400), sample(seed=1)
    fitted = estimator("tabnet").classifier.fit(X, y)
    scores = through(frozen(fitted), new)
    np.testing.assert_allclose(scores, fitted.network_(new.astype(np.float32)), atol=1e-3)
    assert roc_auc_score(truth == 2, softmax(scores, axis=1)[:, 2]) > 0.8
    assert not holds_a_row(pack(frozen(fitted), version=1), X)


def test_sparsemax_projects_onto_the_simplex():
    np.testing.assert_allclose(sparsemax(np.array([[0.5, 1.0, -1.0]]), np), [[0.25, 0.75, 0]])


@pytest.mark.parametrize(
    "kind", [name for name, kind in KINDS.items() if kind.exports and kind.seconds[0] < 5]
)
def test_a_kind_learns_and_is_stored_whole_without_a_row(kind):
    (X, y), (new, truth) = sample(), sample(seed=1)
    X[:, 5], new[:, 5] = np.arange(240) % 4, np.arange(240) % 4
    X[::7, 4] = new[::5, 4] = X[::9, 5] = np.nan
    model = estimator(kind)
    if not KINDS[kind].prepares_itself:
        model.set_params(imputer="random-forest", sampler="smote-tomek")
    fitted = Prepared(model, nominal={"f": 4}).fit(pd.DataFrame(X, columns=list("abcdef")), y)
    data = pack(fitted.predictor_, version=1)
    loaded = unpack(data, Predictor, version=1, name="it")
    probabilities = loaded.probabilities(new[:, ["abcdef".index(name) for name in loaded.inputs]])
    expected = fitted.predict_proba(pd.DataFrame(new, columns=list("abcdef")))
    np.testing.assert_array_equal(probabilities, expected)
    assert roc_auc_score(truth == 2, probabilities[:, 2]) > 0.75
    assert not holds_a_row(data, X)


def test_the_search_for_rows_finds_one_that_is_there():
    X, _ = sample()
    as_bytes = np.frombuffer(b"x" + X[7].astype(">f4").tobytes(), np.uint8)
    assert holds_a_row(pack([X[5:6].astype(np.float32)], version=1), X)
    assert holds_a_row(pack([as_bytes], version=1), X)


def test_a_category_has_no_order():
    level = np.arange(300) % 3
    y = (np.random.default_rng(0).random(300) < np.array([0.1, 0.9, 0.1])[level]).astype(int)
    X = pd.DataFrame({"site": level.astype(float)})
    fitted = Prepared(estimator("logistic"), nominal={"site": 3}).fit(X, y)
    assert fitted.predictor_.inputs == ("site",)
    np.testing.assert_allclose(fitted.predict_proba(X[:3])[:, 1], [0.1, 0.9, 0.1], atol=0.08)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_probabilities_follow_the_real_prevalence_after_resampling(sampler):
    (X, y), (new, truth) = (sample(3000, 2, seed, cuts=[2.0]) for seed in (0, 1))
    fitted = estimator("logistic").set_params(sampler=sampler).fit(pd.DataFrame(X), y)
    risks = fitted.predict_proba(pd.DataFrame(new))[:, 1]
    assert truth.mean() < 0.12
    assert risks.mean() == pytest.approx(truth.mean(), rel=0.15)


@pytest.mark.parametrize("imputer", [name for name in IMPUTERS if name != "mean"])
def test_an_imputer_beats_the_mean_on_rows_it_has_not_seen(imputer):
    rng = np.random.default_rng(0)
    whole = 0.9 * rng.normal(size=(800, 1)) + 0.4 * rng.normal(size=(800, 4))
    gappy = whole.copy()
    gappy[::3, 3] = np.nan
    fill = FILLS[imputer](pd.DataFrame(gappy[:600], columns=["age", "b", "c", "d"]), 0)
    filled, gaps = fill(gappy[600:]), np.isnan(gappy[600:])
    np.testing.assert_array_equal(filled[~gaps], whole[600:][~gaps])
    assert np.mean((filled - whole[600:])[gaps] ** 2) < np.mean(whole[600:][gaps] ** 2) / 2


def test_the_grid_search_keeps_the_better_setting():
    X, y = sample(400, 2)
    tree = estimator("decision-tree").set_params(grid=[{"max_depth": 1}, {"max_depth": 4}])
    assert tree.fit(pd.DataFrame(X), y).settings_ == {"max_depth": 4}


def test_platt_scaling_undoes_a_known_distortion():
    rng = np.random.default_rng(0)
    true = log_softmax(rng.normal(size=(20_000, 3)), axis=1)
    y = (true + rng.gumbel(size=true.shape)).argmax(axis=1)
    distorted = 4 * true + [0, 3, -2]
    slope, offsets, _ = platt(distorted, y)
    assert slope == pytest.approx(0.25, abs=0.01)
    np.testing.assert_allclose(
        softmax(slope * distorted + offsets, axis=1), np.exp(true), atol=0.02
    )


def test_vif_agrees_with_statsmodels_and_bmi_outlasts_weight():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"weight_kg": rng.normal(70, 12, 200), "height_cm": rng.normal(165, 7, 200)})
    X["bmi"] = X["weight_kg"] / (X["height_cm"] / 100) ** 2
    design = np.column_stack([X, np.ones(200)])
    expected = [variance_inflation_factor(design, column) for column in range(3)]
    np.testing.assert_allclose(vif(X), expected, rtol=1e-6)
    assert LowVif().fit(X, None).kept_ == ["height_cm", "bmi"]


def test_an_input_is_kept_up_to_55_percent_missing():
    X = pd.DataFrame({"a": [np.nan] * 55 + [1] * 45, "b": [np.nan] * 56 + [1] * 44, "c": 1})
    assert MostlyKnown().fit(X, None).kept_ == ["a", "c"]


def test_every_measure_of_importance_runs_from_0_to_1_and_shap_finds_the_signal():
    X, y = sample()
    found = importances(pd.DataFrame(X), y)
    assert (found.min() == 0).all()
    assert (found.max() == 1).all()
    assert set(found["shap"].nlargest(2).index) == {0, 1}
