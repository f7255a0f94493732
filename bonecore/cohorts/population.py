"""A cohort reduced to quantiles and correlations, from which made-up patients can be drawn."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
import pandas as pd

from bonecore.clinical.variable import Variable

_PEOPLE_PER_QUANTILE = 10
_SMALLEST_STRATUM = 50
_SHUFFLED_ROWS = 5000  # as many as lime draws


class _Stratum(msgspec.Struct, frozen=True):
    share: float
    quantiles: np.ndarray  # (variables, levels); NaN where nobody has the variable
    mixing: np.ndarray  # turns independent normal scores into correlated ones


class Population(msgspec.Struct, frozen=True, dict=True):
    """A Gaussian copula for each sex. It holds aggregates only, never a row."""

    names: tuple[str, ...]
    discrete: tuple[bool, ...]
    strata: tuple[_Stratum, ...]

    @classmethod
    def of(cls, numbers: pd.DataFrame, variables: Sequence[Variable]) -> Self:
        """Summarise an encoded table."""
        table = numbers[[variable.name for variable in variables]]
        parts = [part for _, part in table.groupby("sex")] if "sex" in table else []
        if min(map(len, parts), default=0) < _SMALLEST_STRATUM:
            parts = [table]
        discrete = tuple(variable.kind != "number" for variable in variables)
        total = sum(map(len, parts))
        strata = tuple(_summarise(part, discrete, len(part) / total) for part in parts)
        return cls(tuple(table.columns), discrete, strata)

    def summarises(self, numbers: pd.DataFrame, variables: Sequence[Variable]) -> bool:
        """Whether it was made from these very rows, in any order."""
        by_name = {variable.name: variable for variable in variables}
        theirs = self.of(numbers, [by_name[name] for name in self.names]).strata
        return len(theirs) == len(self.strata) and all(
            a.quantiles.shape == b.quantiles.shape
            and np.allclose(a.quantiles, b.quantiles, equal_nan=True)
            for a, b in zip(self.strata, theirs, strict=True)
        )

    @cached_property
    def shuffled(self) -> pd.DataFrame:
        """A fixed sample in which each variable is independent of the others."""
        drawn = self.sample(_SHUFFLED_ROWS)
        return pd.DataFrame(np.random.default_rng(0).permuted(drawn, axis=0), columns=drawn.columns)

    def sample(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Encoded patients who resemble the cohort and are nobody in it."""
        from scipy.special import ndtr  # scoring needs no SciPy, and starts a tenth sooner without

        rng = np.random.default_rng(seed)
        which = rng.choice(len(self.strata), rows, p=[stratum.share for stratum in self.strata])
        drawn = rng.standard_normal((rows, len(self.names)))
        for index, stratum in enumerate(self.strata):
            members = which == index
            ranks = ndtr(drawn[members] @ stratum.mixing)
            for column, quantiles in enumerate(stratum.quantiles):
                steps = np.arange(len(quantiles))
                position = (ranks[:, column] * len(steps) - 0.5).clip(0, steps[-1])
                position = position.round() if self.discrete[column] else position
                drawn[members, column] = np.interp(position, steps, quantiles)
        return pd.DataFrame(drawn, columns=list(self.names))


def _summarise(part: pd.DataFrame, discrete: tuple[bool, ...], share: float) -> _Stratum:
    from scipy.special import ndtri

    count = int(np.clip(len(part) // _PEOPLE_PER_QUANTILE, 4, 200))
    levels = (np.arange(count) + 0.5) / count
    quantiles = [
        column.quantile(levels, interpolation="nearest" if stepped else "midpoint")
        for (_, column), stepped in zip(part.items(), discrete, strict=True)
    ]
    scores = ndtri((part.rank() - 0.5) / part.count())
    correlation = scores.corr().fillna(0).to_numpy(copy=True)
    np.fill_diagonal(correlation, 1)
    # Correlations taken pair by pair, each on the rows that have both, need not fit together.
    variances, axes = np.linalg.eigh(correlation)
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    return _Stratum(share, np.array(quantiles), root / np.linalg.norm(root, axis=0))
