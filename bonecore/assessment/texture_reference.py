"""Where a patella's texture lies among reference lateral films. It says nothing of density."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from bonecore.imaging.radiomics import describe_feature
from bonecore.saving import write_whole
from bonecore.storage import pack, unpack

PERCENTILES = (10, 25, 50, 75, 90)
_FILE = Path(__file__).with_name("lateral_reference.zip")
_FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Reference:
    """Aggregates only: a few percentiles of each feature."""

    knees: int
    names: tuple[str, ...]
    quantiles: np.ndarray  # (features, percentiles)

    @classmethod
    def of(cls, features: pd.DataFrame) -> Self:
        quantiles = np.percentile(features, PERCENTILES, axis=0, method="median_unbiased")
        return cls(len(features), tuple(features.columns), quantiles.T)

    def save(self, path: Path | None = None) -> None:
        write_whole(path or _FILE, pack(self, version=_FORMAT_VERSION))


@dataclass(frozen=True)
class FeaturePosition:
    name: str
    value: float
    quantiles: tuple[float, ...]  # of the reference knees, at `PERCENTILES`

    @property
    def label(self) -> str:
        return describe_feature(self.name)

    @property
    def typical(self) -> bool:
        return self.quantiles[0] <= self.value <= self.quantiles[-1]

    @property
    def percentile(self) -> float:
        """From 10 to 90; so few knees cannot rank the tails, which read 5 and 95."""
        rising = np.interp(self.value, self.quantiles, PERCENTILES, left=5, right=95)
        # Where several percentiles share the value, the two directions meet in their middle.
        falling = np.interp(-self.value, np.negative(self.quantiles[::-1]), PERCENTILES, 5, 95)
        return float(rising + 100 - falling) / 2


@dataclass(frozen=True)
class TexturePosition:
    knees: int
    features: tuple[FeaturePosition, ...]

    @property
    def summary(self) -> str:
        typical = sum(feature.typical for feature in self.features)
        return (
            f"{typical} of these {len(self.features)} features lie within the middle 80% of "
            f"{self.knees} public lateral knees, whose bone density is not known."
        )


def position_among_laterals(features: Mapping[str, float], names: Sequence[str]) -> TexturePosition:
    reference = _shipped()
    quantiles = dict(zip(reference.names, reference.quantiles.tolist(), strict=True))
    found = (FeaturePosition(name, features[name], tuple(quantiles[name])) for name in names)
    return TexturePosition(reference.knees, tuple(found))


@cache
def _shipped() -> Reference:
    return unpack(_FILE.read_bytes(), Reference, version=_FORMAT_VERSION, name=_FILE.name)
