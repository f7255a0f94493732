"""A score that is a sum of curves, one for each input."""

from collections.abc import Iterator
from itertools import product

import msgspec
import numpy as np


class Curve(msgspec.Struct, frozen=True):
    """A broken line over one input, or over the difference of two. It is flat past its ends."""

    columns: tuple[int, ...]
    knots: np.ndarray
    heights: np.ndarray  # (strata, knots)
    if_unknown: np.ndarray  # (strata,)

    def __call__(
        self, second_stratum: np.ndarray, value: np.ndarray, minus: np.ndarray | float = 0.0
    ) -> np.ndarray:
        both = self.in_each_stratum(value, minus)
        return np.where(second_stratum == 1, both[1], both[0])

    def in_each_stratum(self, value: np.ndarray, minus: np.ndarray | float = 0.0) -> np.ndarray:
        x = value - minus
        return np.array(
            [
                np.where(np.isnan(x), unknown, np.interp(x, self.knots, heights))
                for heights, unknown in zip(self.heights, self.if_unknown, strict=True)
            ]
        )


class AdditiveScore(msgspec.Struct, frozen=True):
    """Each curve comes in two versions, chosen by a 0/1 column such as sex."""

    intercept: float
    curves: tuple[Curve, ...]
    by: int  # that column; with no such column the two versions are the same

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        columns = np.ascontiguousarray(rows.T)
        total = np.full(len(rows), self.intercept)
        for curve in self.curves:
            total += curve(*(columns[index] for index in (self.by, *curve.columns)))
        return total

    def coalition_scores(
        self, patients: np.ndarray, background: np.ndarray, masks: np.ndarray
    ) -> Iterator[np.ndarray]:
        """The score of each mix, (patients, coalitions), for each background row in turn.

        A curve reads at most two columns, so across all mixes it takes at most four values in a
        stratum. Working those out once turns the whole sum into a matrix product.
        """
        sources = (background.T[:, :, None], patients.T[:, None, :])
        sides = np.stack([~masks, masks]).transpose(0, 3, 1, 2).copy()
        terms = [
            (curve, picks)
            for curve in self.curves
            for picks in product((0, 1), repeat=len(curve.columns))
        ]
        values = np.empty((len(terms), 2, len(background), len(patients)))
        chosen = np.empty((len(terms), *masks.shape[:2]), bool)
        for term, (curve, picks) in enumerate(terms):
            taken = (sources[pick][index] for pick, index in zip(picks, curve.columns, strict=True))
            values[term] = curve.in_each_stratum(*taken)
            chosen[term] = sides[picks, curve.columns].all(axis=0)
        for row, other in enumerate(background):
            first, second = values[:, :, row].transpose(1, 2, 0) @ chosen[:, row].astype(float)
            stratum = np.where(masks[row, :, self.by], patients[:, [self.by]], other[self.by])
            yield self.intercept + np.where(stratum == 1, second, first)
