"""Naive Bayes on binned inputs, as a table to look up."""

import msgspec
import numpy as np
from scipy.special import softmax

from bonecore.models.fitted.predictor import Predictor, with_pairs

BINS = 4
UNKNOWN = BINS  # the code after the last bin's


def binned(rows: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Each value's bin. A value on a cut goes up."""
    codes = np.zeros(rows.shape, np.int8)
    for cut in cuts:
        codes += rows >= cut
    codes[np.isnan(rows)] = UNKNOWN
    return codes


class NaiveBayesPredictor(msgspec.Struct, Predictor, frozen=True, tag="naive-bayes"):
    inputs: tuple[str, ...]
    cuts: np.ndarray  # (3, inputs), rising; infinite where an input has fewer bins
    log_prior: np.ndarray
    log_ratios: np.ndarray  # of P(class | bin) to the prior: (inputs, bins and unknown, classes)

    coalitions = 1024  # exact for the paper's ten features

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        return softmax(self.log_prior + self._terms(rows).sum(axis=1), axis=-1)

    def coalition_outputs(
        self, patients: np.ndarray, background: np.ndarray, masks: np.ndarray
    ) -> np.ndarray:
        # Scores add, so a mix is its background row plus the terms that it swaps.
        start = self._terms(background)[:, None]
        swapped = masks[:, None].astype(float) @ (self._terms(patients) - start)
        return with_pairs(softmax(self.log_prior + start.sum(2, keepdims=True) + swapped, axis=-1))

    def _terms(self, rows: np.ndarray) -> np.ndarray:
        return self.log_ratios[np.arange(len(self.inputs)), binned(rows, self.cuts)]
