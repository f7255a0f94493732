"""SHAP values against shap's own explainers: time, and distance from the true values."""

from collections.abc import Callable, Iterator
from math import factorial
from typing import Any

import numpy as np
import shap

from benchmarks.harness import Comparison, each, seconds
from bonecore.bundles.model import Model
from bonecore.bundles.store import load_model
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.models.fitted.cnn_svm import CnnSvmPredictor, PairNetwork, couple


def run() -> Iterator[object]:
    return each(_cnn_svm, _cohort)


def _cnn_svm() -> Iterator[Comparison]:
    model, patients = load_model("bone-status-cnn-svm"), simulated_cohort(110, seed=11)
    rows = model.screen(patients).rows
    peer = shap.KernelExplainer(_through_keras(model.predictor), rows[10:])
    yield Comparison(
        f"One CNN-SVM patient explained ({len(model.background)} background rows)",
        seconds(lambda: model.explain(patients.head(1))),
        seconds(lambda: peer.shap_values(rows[0], silent=True), 1),
        "KernelExplainer over Keras, 100 rows",
        1 / 20,
    )
    exact = np.array([_exact(model, row) for row in rows[:10]])
    ours = model.explain(patients.head(10)).effects
    yield _error("Its median error (L1) over ten patients", ours, exact, "Exact values", 0.04)


def _cohort() -> Iterator[Comparison]:
    model, patients = load_model("bone-status"), simulated_cohort(10_000, seed=12)
    rows = model.screen(patients).rows
    peer = shap.Explainer(model.predictor.probabilities, rows[-100:])
    peer(rows[:1], silent=True)  # compiles
    yield Comparison(
        "10,000 patients explained by bone-status",
        seconds(lambda: model.explain(patients), 1),
        seconds(lambda: peer(rows[:20], silent=True), 1) * len(rows) / 20,
        "shap.Explainer, 100 rows (from 20 patients)",
        1 / 20,
    )
    converged = np.array([_converged(model, row) for row in rows[:10]])
    ours = model.explain(patients.head(10)).effects
    yield _error("Their median error (L1)", ours, converged, "Converged values", 0.05)


def _error(what: str, ours: np.ndarray, true: np.ndarray, peer: str, limit: float) -> Comparison:
    """For the worst of the three classes, as a percentage of the true values' total size."""
    errors = np.abs(ours - true).sum(axis=1) / np.abs(true).sum(axis=1)
    return Comparison(what, 100 * np.median(errors, axis=0)[:3].max(), 100, peer, limit, "%")


def _exact(model: Model, row: np.ndarray) -> np.ndarray:
    """Shapley's formula over every coalition."""
    players = len(row)
    codes = np.arange(2**players)
    members = (codes[:, None] >> np.arange(players)) & 1 == 1
    worth = np.mean(
        [model.predictor.outputs(np.where(members, row, other)) for other in model.background], 0
    )
    weights = np.array([factorial(s) * factorial(players - s - 1) for s in range(players)])
    values = []
    for player in range(players):
        without = codes[~members[:, player]]
        gains = worth[without | 1 << player] - worth[without]
        values.append(weights[members[without].sum(axis=1)] @ gains / factorial(players))
    return np.array(values)


def _converged(model: Model, row: np.ndarray) -> np.ndarray:
    """shap's permutation explainer, run long, on the bundle's own background."""
    background = np.where(np.isnan(row), np.nan, model.background)
    explainer = shap.PermutationExplainer(model.predictor.outputs, background, seed=0)
    return explainer(row[None], max_evals=40_000, silent=True).values[0]


def _through_keras(predictor: Any) -> Callable[[np.ndarray], np.ndarray]:
    """The same model as someone would run it from the paper: Keras `predict`, then the SVM."""
    assert isinstance(predictor, CnnSvmPredictor)
    extractors = [_keras_twin(network, len(predictor.inputs)) for network in predictor.networks]

    def probabilities(rows: np.ndarray) -> np.ndarray:
        inputs = predictor.prepare(rows)
        log_odds = [
            extractor.predict(inputs, verbose=0) @ network.head.weights + network.head.bias
            for extractor, network in zip(extractors, predictor.networks, strict=True)
        ]
        return couple(np.column_stack(log_odds), predictor.classes)

    return probabilities


def _keras_twin(network: PairNetwork, inputs: int) -> Any:
    from bonecore.models.cnn_svm import build_network, keras

    twin = build_network(inputs)
    weighted = iter((*network.convolutions, *network.dense))
    normalisations = iter(network.normalisations)
    for layer in twin.layers[:-1]:
        if isinstance(layer, keras.layers.BatchNormalization):
            part = next(normalisations)
            ones = np.ones_like(part.bias)
            layer.set_weights([part.weights, part.bias, 0 * ones, ones - layer.epsilon])
        elif layer.weights:
            part = next(weighted)
            layer.set_weights([part.weights.reshape(layer.kernel.shape), part.bias])
    return keras.Model(twin.inputs[0], twin.get_layer("features").output)
