import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist, pdist
from scipy.special import log_softmax

from bonecore.errors import InputError
from bonecore.models.fitted.chain import Dense
from bonecore.models.fitted.som_gnn import CELLS, AnchoredGraph, has_map, nearest_cells, placed
from bonecore.models.prepared import Prepared
from bonecore.models.registry import KINDS, Task
from bonecore.models.som import organise, patient_graph
from bonecore.models.som_gnn import _PRIOR, GraphClassifier, compact_groups, gradients


def sample(rows, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return pd.DataFrame(X, columns=list("abc")), (X[:, 0] > 0).astype(int)


def estimator():
    return KINDS["som-gnn"].estimator(Task()).set_params(classifier__epochs=30)


def test_the_grid_is_ten_by_ten_hexagons():
    touching = np.isclose(cdist(CELLS, CELLS), 1).sum(axis=1).reshape(10, 10)
    assert (touching[1:-1, 1:-1] == 6).all()


def test_the_map_keeps_alike_people_close():
    rows = np.random.default_rng(0).random((600, 2))
    prototypes, _ = organise(rows, np.ones((600, 1)))
    places = CELLS[nearest_cells(rows, prototypes)]
    assert np.corrcoef(pdist(rows), pdist(places))[0, 1] > 0.9


def test_nobody_makes_up_more_than_a_tenth_of_a_cell():
    rows = sample(60)[0].to_numpy(copy=True)
    rows[0] = 25  # far from everyone, where a cell would otherwise settle on them alone
    prototypes, made_of = organise(rows, np.eye(60))
    np.testing.assert_allclose(made_of @ rows, prototypes)
    assert made_of.max() <= 0.1


def test_links_stay_within_a_cell_and_weigh_by_inverse_distance():
    rows = np.array([[0.0], [1], [3], [0.1]])
    graph = patient_graph(rows, np.array([7, 7, 7, 8])).toarray()
    np.testing.assert_allclose(graph[[0, 3]], [[0, 0.75, 0.25, 0], [0, 0, 0, 1]])


def test_a_patient_has_five_links_in_a_crowded_cell():
    graph = patient_graph(np.arange(9.0)[:, None], np.zeros(9, int)).toarray()
    assert np.flatnonzero(graph[0]).tolist() == [1, 2, 3, 4, 5]


def test_a_new_patient_hears_from_the_five_nearest_anchors():
    anchors, same = np.array([[1.0], [1], [2], [2], [-1], [50]]), Dense(np.eye(1), np.zeros(1))
    graph = AnchoredGraph(anchors, anchors, anchors, 10 * anchors, same, same)
    neighbours = (1 + 1 + 1 + 1 - 1) / 4
    assert graph(np.zeros((1, 1))).item() == pytest.approx((neighbours / 2 + 10 * neighbours) / 2)


@given(st.integers(10, 200))
def test_every_anchor_is_ten_or_more_people(count):
    groups = compact_groups(sample(count)[0].to_numpy(), count // 10)
    assert min(map(len, groups)) >= 10
    assert sorted(np.concatenate(groups)) == list(range(count))


def test_a_patient_with_many_visits_counts_once():
    X, y = sample(40)
    visits = np.arange(40).repeat(12)
    fitted = estimator().fit(X.iloc[visits], y[visits], visits)
    assert len(placed(fitted.predictor_, X.to_numpy()).graph.anchors) == 4


def test_too_few_people_for_one_anchor_are_refused():
    X, y = sample(9)
    with pytest.raises(InputError, match="needs 10 patients"):
        GraphClassifier().fit(X.to_numpy(), y)


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    shapes = (3, 4), (4,), (4, 2), (2,)
    inputs, truth = rng.normal(size=(6, 3)), np.eye(2)[[0, 1, 1, 0, 1, 0]]
    blend, kept = sparse.csr_array(rng.random((6, 6))), 2.0 * (rng.random((6, 4)) > 0.3)

    def parts(flat):
        return list(map(np.reshape, np.split(flat, [12, 16, 24]), shapes, strict=True))

    def loss(flat):
        first, first_bias, second, second_bias = parts(flat)
        hidden = (inputs @ first + first_bias).clip(0) * kept
        logs = log_softmax(blend @ (hidden @ second + second_bias), axis=1)
        return _PRIOR / 2 * ((first**2).sum() + (second**2).sum()) - (logs * truth).sum()

    flat = rng.normal(size=26)
    found = gradients(parts(flat), blend, inputs, truth, kept)
    np.testing.assert_allclose(np.concatenate(found, None), approx_fprime(flat, loss), atol=1e-4)


def test_a_result_does_not_depend_on_who_else_is_in_the_batch():
    (X, y), (new, _) = sample(120), sample(30, seed=1)
    fitted = estimator().fit(X, y)
    alone = np.vstack([fitted.predict_proba(new[row : row + 1]) for row in range(30)])
    np.testing.assert_allclose(fitted.predict_proba(new), alone)


def test_the_map_is_found_behind_a_category_and_shades_by_the_outcome():
    X, y = sample(300)
    X["c"] = np.arange(300) % 3
    predictor = Prepared(estimator(), nominal={"c": 3}).fit(X, y).predictor_
    assert has_map(predictor)
    found = placed(predictor, np.array([[-2.0, 0, 1], [2, 0, 1]]))
    low, high = found.graph.shares[found.cells, -1]
    assert low < 0.5 < high
    assert not has_map(KINDS["logistic"].estimator(Task()).fit(X, y).predictor_)
