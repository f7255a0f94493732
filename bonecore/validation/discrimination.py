"""How well scores rank those with the event above those without.

`scores` is (rows,) or (repeats, rows), with NaN for a row that a repeat did not hold out. A figure
is worked out in each repeat and then averaged: averaging the scores first would flatter it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_curve

from bonecore.validation.results import Interval, Line

_Z_95 = 1.959964
_ROC_GRID = np.linspace(0, 1, 51) ** 2  # finer where the curve is steep


def each_repeat(event: np.ndarray, scores: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for repeat in np.atleast_2d(scores):
        held_out = ~np.isnan(repeat)
        yield event[held_out], repeat[held_out]


def can_rank(event: np.ndarray, scores: np.ndarray, *, fewest: int = 2) -> bool:
    return all(min(e.sum(), (~e).sum()) >= fewest for e, _ in each_repeat(event, scores))


def auc(event: np.ndarray, scores: np.ndarray) -> Interval:
    """With DeLong's interval."""
    return _interval([_placements(*repeat) for repeat in each_repeat(event, scores)], lowest=0)


def auc_gain(event: np.ndarray, scores: np.ndarray, rival: np.ndarray) -> Interval:
    """The AUC of `scores` minus that of `rival` on the same rows, with DeLong's interval."""
    unpaired = np.isnan(scores + rival)
    ours, theirs = (each_repeat(event, np.where(unpaired, np.nan, s)) for s in (scores, rival))
    differences = []
    for first, second in zip(ours, theirs, strict=True):
        (cases, controls), (rival_cases, rival_controls) = _placements(*first), _placements(*second)
        differences.append((cases - rival_cases, controls - rival_controls))
    return _interval(differences, lowest=-1)


def roc(event: np.ndarray, scores: np.ndarray) -> Line:
    """Sensitivity on a fixed grid of 1 - specificity."""
    curves = [roc_curve(*repeat)[:2] for repeat in each_repeat(event, scores)]
    sensitivity = np.mean([np.interp(_ROC_GRID, *curve) for curve in curves], axis=0)
    return line(np.append(0, _ROC_GRID), np.append(0, sensitivity))


def threshold_catching(event: np.ndarray, scores: np.ndarray) -> float:
    """The highest score at or above which 90% of the events lie."""
    return -float(np.quantile(-scores[event], 0.9, method="inverted_cdf"))


def specificity_at_90(event: np.ndarray, scores: np.ndarray) -> float:
    repeats = each_repeat(event, scores)
    return float(np.mean([np.mean(s[~e] < threshold_catching(e, s)) for e, s in repeats]))


def line(x: np.ndarray, y: np.ndarray) -> Line:
    return Line(tuple(np.round(x, 4).tolist()), tuple(np.round(y, 4).tolist()))


def _placements(event: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of controls that each case outranks, and of cases that outrank each control."""
    ranks = rankdata(scores)
    cases = (ranks[event] - rankdata(scores[event])) / (~event).sum()
    controls = 1 - (ranks[~event] - rankdata(scores[~event])) / event.sum()
    return cases, controls


def _interval(repeats: list[tuple[np.ndarray, np.ndarray]], *, lowest: float) -> Interval:
    value = float(np.mean([cases.mean() for cases, _ in repeats]))
    variance = np.mean([sum(side.var(ddof=1) / len(side) for side in sides) for sides in repeats])
    margin = float(_Z_95 * np.sqrt(variance))
    return Interval(value, max(value - margin, lowest), min(value + margin, 1.0))
