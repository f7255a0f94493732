"""Figures that the papers report beside the AUC."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.metrics import average_precision_score, precision_recall_curve

from bonecore.validation.discrimination import each_repeat, line
from bonecore.validation.results import Line

_RECALLS = np.arange(1, 51) / 50


@dataclass(frozen=True)
class Agreement:
    """Between measured and called classes. The first four are for the last class."""

    recall: float
    specificity: float
    precision: float
    f1: float
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    weighted_kappa: float  # linear weights
    mcc: float


def agreement(y: np.ndarray, called: np.ndarray, classes: int) -> Agreement:
    """`called` is (rows,) or (repeats, rows). A ratio with nothing below the line is 0."""
    cells = np.bincount((y * classes + called).ravel(), minlength=classes**2)
    shares = cells.reshape(classes, classes) / cells.sum()
    measured, named, right = shares.sum(axis=1), shares.sum(axis=0), shares.diagonal()
    recall, f1 = _ratio(right, measured), _ratio(2 * right, measured + named)
    distance = np.abs(np.subtract.outer(range(classes), range(classes)))
    spread = np.sqrt(np.maximum((1 - measured @ measured) * (1 - named @ named), 0))
    return Agreement(
        recall=float(recall[-1]),
        specificity=float(shares[:-1, :-1].sum() / measured[:-1].sum()),
        precision=float(_ratio(right, named)[-1]),
        f1=float(f1[-1]),
        accuracy=float(right.sum()),
        balanced_accuracy=float(recall.mean()),
        macro_f1=float(f1.mean()),
        weighted_kappa=float(1 - (distance * shares).sum() / (measured @ distance @ named)),
        mcc=float(_ratio(right.sum() - measured @ named, spread)),
    )


def average_precision(event: np.ndarray, scores: np.ndarray) -> float:
    return float(np.mean([average_precision_score(*one) for one in each_repeat(event, scores)]))


def precision_recall(event: np.ndarray, scores: np.ndarray) -> Line:
    """The precision at the highest threshold that reaches each recall on a fixed grid."""
    curves = []
    for repeat in each_repeat(event, scores):
        precision, recall = (side[::-1] for side in precision_recall_curve(*repeat)[:2])
        curves.append(precision[np.searchsorted(recall, _RECALLS)])
    return line(_RECALLS, np.mean(curves, axis=0))


def auc_p_value(event: np.ndarray, scores: np.ndarray) -> float:
    """Mann-Whitney's test that the AUC is above a half; the median over the repeats."""
    repeats = each_repeat(event, scores)
    tests = [mannwhitneyu(s[e], s[~e], alternative="greater") for e, s in repeats]
    return float(np.median([test.pvalue for test in tests]))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 1e-7, below, np.inf)
