"""TabNet's forward pass, written once: for Keras while it trains, and for NumPy afterwards."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from bonecore.models.fitted.chain import Dense, Step

WIDTH = 8  # of a step's decision, and of what it hands to the next step's attention
_RELAXATION = 1.3  # how freely an input may be attended to again

Layers = Sequence[Callable[[Any], Any]]


class TabNetSteps(msgspec.Struct, Step, frozen=True, tag="tabnet"):
    """Each linear layer has its batch normalisation folded in."""

    shared: tuple[Dense, ...]
    own: tuple[Dense, ...]
    attention: tuple[Dense, ...]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return forward(rows, self.shared, self.own, self.attention, np)[0]


def forward(
    rows: Any, shared: Layers, own: Layers, attention: Layers, ops: Any
) -> tuple[Any, list[Any]]:
    """The summed decisions, and each step's mask. `ops` is `numpy` or `keras.ops`."""

    def gated(x: Any) -> Any:
        return x[:, : 2 * WIDTH] * (1 + ops.tanh(x[:, 2 * WIDTH :] / 2)) / 2

    def features(x: Any, step: int) -> Any:
        first = gated(shared[step](x))
        return (first + gated(own[step](first))) * 0.5**0.5

    state, prior, decisions, masks = features(rows, 0), 1.0, 0.0, []
    for step, attend in enumerate(attention, start=1):
        masks.append(sparsemax(attend(state[:, WIDTH:]) * prior, ops))
        prior = prior * (_RELAXATION - masks[-1])
        state = features(rows * masks[-1], step)
        decisions = decisions + ops.maximum(state[:, :WIDTH], 0.0)
    return decisions, masks


def sparsemax(scores: Any, ops: Any) -> Any:
    """The nearest shares that add up to one; unlike softmax's, many are exactly zero."""
    falling = -ops.sort(-scores, axis=1)
    counts = np.arange(1, scores.shape[1] + 1, dtype=np.float32)
    level = ops.max((ops.cumsum(falling, axis=1) - 1) / counts, axis=1, keepdims=True)
    return ops.maximum(scores - level, 0.0)
