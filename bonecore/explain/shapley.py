"""Shapley values of every output at once, against a small background.

Each background row makes a game of its own, and a patient's values are the mean over these
games. A game is solved exactly when its coalitions are few, and otherwise by KernelSHAP's
regression on paired coalitions. Every game draws different ones, so their errors average out.
The draws are fixed, so the solution is a constant matrix and a patient's values never depend
on who else is in the batch.
"""

import math
from functools import lru_cache

import numpy as np

from bonecore.models.fitted.predictor import Predictor


def shapley_values(
    predictor: Predictor, rows: np.ndarray, background: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Base values (rows, outputs) and effects (rows, inputs, outputs), which add up to the outputs.

    An unknown input is no player: it is unknown in the background too, and has no effect.
    """
    width = predictor.outputs(background[:1]).shape[1]
    base, effects = np.empty((len(rows), width)), np.zeros((*rows.shape, width))
    patterns, pattern_of = np.unique(np.isnan(rows), axis=0, return_inverse=True)
    for index, unknown in enumerate(patterns):
        players = np.flatnonzero(~unknown)
        coalitions, solutions = _games(len(players), len(background), predictor.coalitions)
        masks = np.ones((*coalitions.shape[:2], len(unknown)), bool)
        masks[..., players] = coalitions
        members = np.flatnonzero(pattern_of == index)
        step = max(1, predictor.mixes_at_once // math.prod(masks.shape[:2]))
        for batch in np.split(members, range(step, len(members), step)):
            worths = predictor.coalition_outputs(rows[batch], background, masks)
            solved = np.zeros((width, len(batch), 1 + len(players)))
            for worth, solution in zip(worths, solutions, strict=True):
                solved += worth.transpose(2, 0, 1) @ solution
            base[batch], effects[np.ix_(batch, players)] = (
                solved[..., 0].T,
                solved[..., 1:].transpose(1, 2, 0),
            )
    return base, effects


@lru_cache(maxsize=64)
def _games(players: int, games: int, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """Each game's coalitions, and the matrix from their worths to the base and the values.

    They are (games, coalitions, players) and (games, coalitions, 1 + players).
    """
    rng = np.random.default_rng(players)
    designs = [_design(players, max(budget, 4 * players), rng) for _ in range(games)]
    solutions = [_solution(coalitions, weights) for coalitions, weights in designs]
    return np.stack([coalitions for coalitions, _ in designs]), np.stack(solutions) / games


def _design(players: int, budget: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Coalitions, from the empty one to the full one, and the weights of those in between.

    Each comes with its complement, so only sizes up to half are drawn. Every player is taken
    alone; the other sizes share the budget equally, except that none is drawn more than once.
    """
    sizes = np.arange(1, players // 2 + 1)
    ways = np.array([math.comb(players, size) for size in sizes], float)
    available = ways / np.where(2 * sizes == players, 2, 1)
    expected, left = available.copy(), budget // 2 - 1 - available[:1].sum()
    for done, index in enumerate(np.argsort(available[1:]) + 1):
        expected[index] = min(available[index], left / (len(sizes) - 1 - done))
        left -= expected[index]
    counts = np.diff(np.floor(expected.cumsum() + rng.uniform(0.01, 0.99)), prepend=0).astype(int)
    drawn = (_distinct(players, size, count, rng) for size, count in enumerate(counts, 1))
    half = np.vstack([np.zeros(players, bool), *drawn])
    kernel = 1 / (ways * sizes * (players - sizes))
    weights = np.repeat(kernel * available / expected, counts)
    return np.vstack([half, ~half[::-1]]), np.concatenate([weights, weights[::-1]])


def _distinct(players: int, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Coalitions of one size, none of them equal to another or to another's complement."""
    found: dict[bytes, np.ndarray] = {}
    while len(found) < count:
        drawn = rng.random((count, players)).argsort(axis=1) < size
        if 2 * size == players:
            drawn ^= drawn[:, :1]
        found |= {coalition.tobytes(): coalition for coalition in drawn}
    return np.array(list(found.values())[:count], bool).reshape(count, players)


def _solution(coalitions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted least squares, with the values bound to add up to full minus empty."""
    players = coalitions.shape[1]
    inner = coalitions[1:-1].astype(float)
    weighted = inner.T * weights
    system = np.block([[weighted @ inner, np.ones((players, 1))], [np.ones(players), 0]])
    targets = np.zeros((players + 1, len(coalitions)))
    targets[:-1, 1:-1], targets[-1, -1] = weighted, 1
    targets[:, 0] = -targets.sum(axis=1)
    base = np.eye(1, len(coalitions))
    return np.vstack([base, np.linalg.solve(system, targets)[:-1]]).T
