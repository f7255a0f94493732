"""What every fitted model offers."""

import pkgutil
from collections.abc import Iterable
from itertools import combinations
from typing import ClassVar

import numpy as np

from bonecore.errors import InputError

# A bundle names its parts by these tags, and can make nothing else. Never rename one.
_IMPLEMENTATIONS = {
    "catboost": "trees:CatBoost",
    "chain": "chain:Chain",
    "cnn-svm": "cnn_svm:CnnSvmPredictor",
    "curves": "chain:AdditiveScores",
    "dense": "chain:Dense",
    "dtct": "dtct:DtctPredictor",
    "fill": "chain:Fill",
    "fusion": "fusion:FusionPredictor",
    "log": "chain:Log",
    "naive-bayes": "naive_bayes:NaiveBayesPredictor",
    "one-hot": "wrappers:OneHot",
    "recalibrated": "wrappers:Recalibrated",
    "scale": "chain:Scale",
    "som-gnn": "som_gnn:AnchoredGraph",
    "squares": "chain:Squares",
    "t-score": "t_score:TScorePredictor",
    "tabnet": "tabnet:TabNetSteps",
    "trees": "trees:Trees",
    "xgboost": "trees:XgBoost",
}


class Stored:
    """A kind of bundle part. Its implementations are frozen `msgspec.Struct`s, each with a tag."""

    __slots__ = ()

    @classmethod
    def implementation(cls, tag: str) -> type:
        if tag not in _IMPLEMENTATIONS:
            raise InputError(
                f'The bundle holds a "{tag}" model, which this BoneCore does not know.'
            )
        return pkgutil.resolve_name(f"{__package__}.{_IMPLEMENTATIONS[tag]}")


class Predictor(Stored):
    """Encoded rows in, class probabilities out."""

    __slots__ = ()

    inputs: tuple[str, ...]  # the columns it takes, in order; empty if it takes images
    # How dearly it is explained: made-up patients to compare with, and coalitions for each.
    background_rows: ClassVar[int] = 16
    coalitions: ClassVar[int] = 256
    mixes_at_once: ClassVar[int] = 200_000  # bounds the memory that `coalition_outputs` takes

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """(rows, inputs) with NaN for unknown, to (rows, classes)."""
        raise NotImplementedError

    def outputs(self, rows: np.ndarray) -> np.ndarray:
        """Everything that can be explained: the classes' probabilities, then the pairs'."""
        return with_pairs(self.probabilities(rows))

    def coalition_outputs(
        self, patients: np.ndarray, background: np.ndarray, masks: np.ndarray
    ) -> Iterable[np.ndarray]:
        """The outputs for rows that take masked inputs from a patient, the rest from background.

        (patients, inputs), (background, inputs) and (background, coalitions, inputs) give
        (patients, coalitions, outputs) for each background row. Override it where structure gives
        a shortcut.
        """
        mixed = np.where(masks[:, None], patients[:, None], background[:, None, None])
        return self.outputs(mixed.reshape(-1, mixed.shape[-1])).reshape(*mixed.shape[:-1], -1)


def class_pairs(classes: int) -> list[tuple[int, int]]:
    return list(combinations(range(classes), 2))


def pair_names(classes: tuple[str, ...]) -> tuple[str, ...]:
    """A pair's output is the chance of the class named first, given that it is one of the two."""
    if len(classes) == 2:
        return ()
    return tuple(f"{classes[high]} vs {classes[low]}" for low, high in class_pairs(len(classes)))


def with_pairs(probabilities: np.ndarray) -> np.ndarray:
    if probabilities.shape[-1] == 2:
        return probabilities
    # Output by output in memory, which is several times quicker than striding across them.
    classes = np.moveaxis(probabilities, -1, 0)
    pairs = class_pairs(len(classes))
    outputs = np.empty((len(classes) + len(pairs), *classes.shape[1:]))
    outputs[: len(classes)] = classes
    floored = classes + 1e-12  # two impossible classes are equally likely
    for position, (low, high) in enumerate(pairs, len(classes)):
        np.divide(floored[high], floored[low] + floored[high], out=outputs[position, ...])
    return np.moveaxis(outputs, 0, -1)
