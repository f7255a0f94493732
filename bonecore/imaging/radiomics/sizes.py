"""Runs (GLRLM), zones (GLSZM) and dependences (GLDM).

Each of the three finds groups of pixels that share a level and counts them by level and size.
The same sixteen statistics describe all three matrices, under different names.
"""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bonecore.imaging.radiomics.names import BIN_COUNT
from bonecore.imaging.radiomics.region import DIRECTIONS, Region, Statistics, entropy, moment

_LEVEL = np.arange(1, BIN_COUNT + 1)


def runs(region: Region) -> Statistics:
    rows, columns = np.nonzero(region.mask)
    # Reading the pixels line by line along a direction leaves each run in one piece.
    lines = [np.argsort(rows * dx - columns * dy, kind="stable") for dy, dx in DIRECTIONS]
    continues = [region.alike[:, 4 + d].take(line, axis=1) for d, line in enumerate(lines)]
    starts = np.flatnonzero(~np.stack(continues, axis=1))
    matrix, lengths = _count(
        starts // region.size,
        region.levels.take(lines, axis=1).ravel()[starts],
        np.diff(starts, append=region.levels.size * len(lines)),
    )
    statistics = _describe(
        matrix, lengths, region.size, "Run", small="ShortRun", large="LongRun", size="RunLength"
    )
    return {
        name: values.reshape(-1, len(lines)).mean(axis=1) for name, values in statistics.items()
    }


def zones(region: Region) -> Statistics:
    links = np.flatnonzero(region.alike[:, :4])
    image, step = np.divmod(links, 4 * region.size)
    ends = image * region.size + (step % region.size, region.adjacent.ravel()[step])
    graph = coo_array((np.ones(len(links)), ends), shape=(region.levels.size,) * 2)
    count, zone = connected_components(graph, directed=False)
    member = np.empty(count, int)
    member[zone] = np.arange(len(zone))
    matrix, areas = _count(member // region.size, region.levels.ravel()[member], np.bincount(zone))
    return _describe(
        matrix, areas, region.size, "Zone", small="SmallArea", large="LargeArea", size="SizeZone"
    )


def dependences(region: Region) -> Statistics:
    matrix, counts = _count(
        np.arange(region.images).repeat(region.size),
        region.levels.ravel(),
        region.alike.sum(axis=1, dtype=np.uint8).ravel() + 1,
    )
    kind = "Dependence"
    statistics = _describe(
        matrix, counts, region.size, kind, small=f"Small{kind}", large=f"Large{kind}", size=kind
    )
    return {name.replace(f"Level{kind}", "Level"): values for name, values in statistics.items()}


def _count(owner: np.ndarray, level: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Counts shaped (owners, levels, sizes that occur), and those sizes."""
    occurs = np.bincount(size) > 0
    shape = (owner.max() + 1, BIN_COUNT, occurs.sum())
    cell = (owner * BIN_COUNT + (level - 1)) * shape[2] + (occurs.cumsum() - 1)[size]
    return np.bincount(cell, minlength=math.prod(shape)).reshape(shape), np.flatnonzero(occurs)


def _describe(
    matrix: np.ndarray,
    sizes: np.ndarray,
    pixels: int,
    kind: str,
    *,
    small: str,
    large: str,
    size: str,
) -> Statistics:
    total = matrix.sum(axis=(1, 2))
    shares = matrix / total[:, None, None]
    by_level, by_size = shares.sum(axis=2), shares.sum(axis=1)
    bright, big = _LEVEL**2.0, sizes**2.0
    same_level, same_size = np.vecdot(by_level, by_level), np.vecdot(by_size, by_size)
    return {
        "GrayLevelNonUniformity": same_level * total,
        "GrayLevelNonUniformityNormalized": same_level,
        "GrayLevelVariance": moment(by_level, _LEVEL, 2),
        f"HighGrayLevel{kind}Emphasis": by_level @ bright,
        f"LowGrayLevel{kind}Emphasis": by_level @ (1 / bright),
        f"{size}NonUniformity": same_size * total,
        f"{size}NonUniformityNormalized": same_size,
        f"{large}Emphasis": by_size @ big,
        f"{large}HighGrayLevelEmphasis": shares @ big @ bright,
        f"{large}LowGrayLevelEmphasis": shares @ big @ (1 / bright),
        f"{small}Emphasis": by_size @ (1 / big),
        f"{small}HighGrayLevelEmphasis": shares @ (1 / big) @ bright,
        f"{small}LowGrayLevelEmphasis": shares @ (1 / big) @ (1 / bright),
        f"{kind}Entropy": entropy(shares.reshape(len(shares), -1)),
        f"{kind}Percentage": total / pixels,
        f"{kind}Variance": moment(by_size, sizes, 2),
    }
