"""Class probabilities read off the distribution of a regressed T-score."""

from collections.abc import Iterator

import msgspec
import numpy as np

from bonecore.clinical.bone_status import NORMAL_FROM, OSTEOPOROSIS_FROM
from bonecore.models.fitted.additive import AdditiveScore
from bonecore.models.fitted.predictor import Predictor, with_pairs

# A T-score of about -8 is a density of zero, and density is close to log-normal: the spread of
# T-scores is wider among strong bones than weak ones, and even on this scale.
_ORIGIN = -8.0

COVERAGE = 0.8  # of the interval around an estimated T-score


def to_latent(t_score: np.ndarray | float) -> np.ndarray:
    return -_ORIGIN * np.log1p(np.maximum(t_score, _ORIGIN + 1) / -_ORIGIN)


def from_latent(latent: np.ndarray) -> np.ndarray:
    return -_ORIGIN * np.expm1(latent / -_ORIGIN)


_EDGES = to_latent(NORMAL_FROM), to_latent(OSTEOPOROSIS_FROM)


class Spread(msgspec.Struct, frozen=True):
    """The error around a latent prediction: logistic, since its tails are heavier than normal.

    It widens with the share of unknown inputs, but depends on no input's value, so a lower
    prediction always means a higher risk.
    """

    scale_if_complete: float
    added_if_all_unknown: float

    def scale(self, rows: np.ndarray) -> np.ndarray:
        return self.scale_if_complete + self.added_if_all_unknown * np.isnan(rows).mean(axis=-1)

    @staticmethod
    def probabilities(latent: np.ndarray, scale: np.ndarray) -> np.ndarray:
        # Written out, since NumPy's exponential is several times quicker than SciPy's `expit`.
        with np.errstate(over="ignore"):
            low, osteoporosis = (1 / (1 + np.exp((latent - edge) / scale)) for edge in _EDGES)
        return np.moveaxis(np.array([1 - low, low - osteoporosis, osteoporosis]), 0, -1)


class TScorePredictor(msgspec.Struct, Predictor, frozen=True, tag="t-score"):
    inputs: tuple[str, ...]
    score: AdditiveScore
    spread: Spread

    background_rows = 32
    mixes_at_once = 1_000_000  # only one background row's are ever held

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return self.spread.probabilities(self.score(rows), self.spread.scale(rows))

    def t_score(self, rows: np.ndarray) -> np.ndarray:
        """(rows, 3): the interval's lower end, the median T-score and the upper end."""
        z = np.log((1 + COVERAGE) / (1 - COVERAGE)) * np.array([-1, 0, 1])
        return from_latent(self.score(rows)[:, None] + self.spread.scale(rows)[:, None] * z)

    def coalition_outputs(
        self, patients: np.ndarray, background: np.ndarray, masks: np.ndarray
    ) -> Iterator[np.ndarray]:
        # Patients come in groups that lack the same inputs, so the first speaks for all.
        scales = self.spread.scale(np.where(masks, patients[0], background[:, None]))
        scores = self.score.coalition_scores(patients, background, masks)
        for latent, scale in zip(scores, scales, strict=True):
            yield with_pairs(self.spread.probabilities(latent, scale))
