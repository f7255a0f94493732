"""From a library's fitted classifier to steps that hold only what prediction needs.

The steps end in one score for each class: its log-probability where the library has one, and
otherwise its margin.
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bonecore.models.fitted.chain import Dense, Log, Squares, Step
from bonecore.models.fitted.trees import CatBoost, Trees, XgBoost

Steps = tuple[Step, ...]


def frozen(fitted: Any) -> Steps:
    # By name, so that asking about one library's model imports none of the others.
    convert = _CONVERTERS.get(type(fitted).__name__)
    return convert(fitted) if convert else fitted.frozen()


def joined_trees(trees: Sequence[Any], values: Sequence[np.ndarray]) -> Trees:
    """scikit-learn's `tree_` structures, with a (nodes, outputs) array for each."""
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])
    children = np.vstack([np.column_stack([t.children_left, t.children_right]) for t in trees])
    leaf = children[:, :1] < 0
    shifted = children + np.repeat(roots[:-1], np.diff(roots))[:, None]
    return Trees(
        roots=roots[:-1],
        column=np.concatenate([tree.feature for tree in trees]).clip(0),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        children=np.where(leaf, np.arange(len(leaf))[:, None], shifted),
        values=np.where(leaf, np.vstack(values), 0),
        depth=max(tree.max_depth for tree in trees),
    )


def mean_of_trees(fitted: Any) -> Trees:
    """A scikit-learn forest, or one tree."""
    trees = [member.tree_ for member in getattr(fitted, "estimators_", [fitted])]
    return joined_trees(trees, [tree.value[:, 0] / len(trees) for tree in trees])


def booster_bytes(fitted: Any) -> np.ndarray:
    return np.frombuffer(fitted.get_booster().save_raw("ubj"), np.uint8)


def _for_each_class(fitted: Any, *steps: Step) -> Steps:
    """With two classes a library gives only the second's score against the first."""
    both = Dense(np.array([[0.0, 1.0]]), np.zeros(2))
    return (*steps, both) if len(fitted.classes_) == 2 else steps


def _linear(fitted: Any) -> Steps:
    return _for_each_class(fitted, Dense(fitted.coef_.T, fitted.intercept_))


def _network(fitted: Any) -> Steps:
    *hidden, last = zip(fitted.coefs_, fitted.intercepts_, strict=True)
    return _for_each_class(fitted, *(Dense(w, b, "relu") for w, b in hidden), Dense(*last))


def _naive_bayes(fitted: Any) -> Steps:
    mean, variance = fitted.theta_, fitted.var_
    weights = np.hstack([mean / variance, -0.5 / variance]).T
    bias = np.log(fitted.class_prior_) - 0.5 * (mean**2 / variance + np.log(variance)).sum(axis=1)
    return Squares(), Dense(weights, bias)


def _fourier_svm(fitted: Any) -> Steps:
    features, svm = fitted
    waves = Dense(features.random_weights_, features.random_offset_, "cosine")
    weights = svm.coef_.T * np.sqrt(2 / features.n_components)
    return _for_each_class(svm, waves, Dense(weights, svm.intercept_))


def _forest(fitted: Any) -> Steps:
    return mean_of_trees(fitted), Log()


def _gradient_boosting(fitted: Any) -> Steps:
    stages = fitted.estimators_  # (stages, scores)
    identity = np.eye(stages.shape[1])
    placed = [(member.tree_, identity[score]) for (_, score), member in np.ndenumerate(stages)]
    values = [fitted.learning_rate * tree.value[:, 0] * place for tree, place in placed]
    trees = joined_trees([tree for tree, _ in placed], values)
    anyone = np.zeros((1, fitted.n_features_in_))
    start = (fitted.decision_function(anyone) - trees(anyone))[0]
    return _for_each_class(fitted, trees, Dense(identity, start))


def _adaboost(fitted: Any) -> Steps:
    classes = len(fitted.classes_)
    votes = np.where(np.eye(classes), 1, -1 / (classes - 1)) / (classes - 1)
    trees = [member.tree_ for member in fitted.estimators_]
    shares = fitted.estimator_weights_ / fitted.estimator_weights_.sum()
    values = [shares[i] * votes[tree.value[:, 0].argmax(axis=1)] for i, tree in enumerate(trees)]
    return (joined_trees(trees, values),)


def _xgboost(fitted: Any) -> Steps:
    return _for_each_class(fitted, XgBoost(booster_bytes(fitted)))


def _catboost(fitted: Any) -> Steps:
    with tempfile.TemporaryDirectory() as folder:  # it saves to nothing but a file
        path = Path(folder, "model.cbm")
        fitted.save_model(str(path))
        return _for_each_class(fitted, CatBoost(np.frombuffer(path.read_bytes(), np.uint8)))


class _Neighbours(Step):
    """It is nothing but patients' rows, so a bundle cannot store it."""

    def __init__(self, fitted: Any) -> None:
        self.fitted = fitted

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.fitted.predict_proba(rows)


_CONVERTERS: dict[str, Callable[[Any], Steps]] = {
    "AdaBoostClassifier": _adaboost,
    "CatBoostClassifier": _catboost,
    "DecisionTreeClassifier": _forest,
    "ExtraTreesClassifier": _forest,
    "GaussianNB": _naive_bayes,
    "GradientBoostingClassifier": _gradient_boosting,
    "KNeighborsClassifier": lambda fitted: (_Neighbours(fitted), Log()),
    "LinearSVC": _linear,
    "LogisticRegression": _linear,
    "MLPClassifier": _network,
    "Pipeline": _fourier_svm,
    "RandomForestClassifier": _forest,
    "XGBClassifier": _xgboost,
}
