"""Whether a bundle's parts fit together, so that a broken one fails as it opens and not in use.

Parts are told apart by their classes' names, since importing every class would slow every load.
"""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from math import comb, isclose
from typing import Any

import msgspec
import numpy as np

from bonecore.bundles.card import Card
from bonecore.bundles.model import Model
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.models.fitted.naive_bayes import BINS

# Within a part, one letter is one length. A trial alone would not do: NumPy stretches an array
# that is too short, and gives a wrong number where it should fail.
_AXES = {
    "AnchoredGraph": {"prototypes": "ci", "shares": "ck", "anchors": "ai", "anchors_hidden": "ah"},
    "Curve": {"knots": "k", "heights": "sk", "if_unknown": "s"},
    "Dense": {"weights": "io", "bias": "o"},
    "Estimate": {"columns": "c"},
    "FusionPredictor": {"offsets": "K"},
    "Inputs": {"mean": "i", "sd": "i", "known": "k", "slopes": "ki"},
    "Line": {"x": "n", "y": "n"},
    "NaiveBayesPredictor": {"inputs": "i", "cuts": "Ci", "log_prior": "K", "log_ratios": "iBK"},
    "OneHot": {"sources": "i", "levels": "i"},
    "Population": {"names": "v", "discrete": "v"},
    "Recalibrated": {"offsets": "K"},
    "Scale": {"mean": "i", "sd": "i"},
    "Trees": {"roots": "t", "column": "n", "threshold": "n", "children": "n2", "values": "no"},
    "Validation": {"confusion": "KK"},
    "_Stratum": {"quantiles": "vq", "mixing": "vv"},
}
# Far above what BoneCore makes. Past them, a small file could keep a server busy for ever.
_MOST_REPEATS = 100  # a tree's depth, an imputer's rounds, the background's rows
_LARGEST_SIDE = 512  # of a network's input
_MOST_PATCHES = 32  # along that side


def is_sound(model: Model) -> bool:
    """It raises whatever the model raises when it is tried on its made-up patients."""
    lengths = {"K": len(model.classes), "B": BINS + 1, "C": BINS - 1, "2": 2}
    parts = list(_parts(model))
    with np.errstate(all="ignore"):
        return (
            all(_shapes_fit(part, lengths) and _values_fit(part) for part in parts)
            and _card_fits(model.card)
            and _inputs_fit(model)
            and all(_widths_fit(part) for part in parts if _kind(part) == "Chain")
            and all(_answers(part, model) for part in parts if hasattr(part, "probabilities"))
        )


def _parts(value: Any) -> Iterator[Any]:
    """Every record and array within it."""
    inner: Any = ()
    if isinstance(value, msgspec.Struct):
        yield value
        inner = msgspec.structs.astuple(value)
    elif is_dataclass(value):
        yield value
        inner = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple | dict):
        inner = value.values() if isinstance(value, dict) else value
    for each in inner:
        if not isinstance(each, str | float):
            yield from _parts(each)


def _kind(part: object) -> str:
    return "Spacings" if hasattr(part, "finest_mm") else type(part).__name__  # a card's Scale


def _shapes_fit(part: Any, known: dict[str, int]) -> bool:
    lengths = dict(known)
    return all(
        lengths.setdefault(axis, length) == length
        for name, axes in _AXES.get(_kind(part), {}).items()
        for axis, length in zip(axes, np.shape(getattr(part, name)), strict=True)
    )


def _values_fit(part: Any) -> bool:
    match _kind(part):
        case "ndarray":
            return part.dtype.kind in "biuf"
        case "Affine":
            return part.bias.size == part.weights.shape[-1] or part.weights.ndim == 1
        case "Architecture":
            return max(part.side, part.map_side) <= _LARGEST_SIDE and part.grid <= _MOST_PATCHES
        case "CnnSvmPredictor":
            return len(part.networks) == comb(part.classes, 2) and part.classes <= 3
        case "Curve":
            return np.isfinite(part.heights).all() and (np.diff(part.knots) >= 0).all()
        case "DtctPredictor":
            widths = {(name.split("/")[0], array.shape[-1]) for name, array in part.weights.items()}
            return len(widths) == len(dict(widths))  # one for each layer
        case "Fill":
            return 0 < part.rounds <= _MOST_REPEATS
        case "FusionPredictor":
            return (
                part.inputs == (*part.image.inputs, *part.clinical.inputs)
                and 0 <= part.weight <= 1
                and {0, part.weight} <= dict(part.losses).keys()
            )
        case "NaiveBayesPredictor":
            return not np.isnan(part.log_ratios).any()
        case "OneHot":
            return len(part.sources) == len(part.inner.inputs) and part.sources.min() >= 0
        case "Recalibrated":
            return part.inputs == part.inner.inputs
        case "Spacings":
            return 0 < part.finest_mm <= part.coarsest_mm and (part.resampled_mm or 1) >= 0.01
        case "Table":
            return all(len(row) == len(part.columns) for row in part.rows)
        case "Trees":
            return 0 <= part.depth <= _MOST_REPEATS and _trees_end(part)
        case "Variable":
            return (part.kind == "category") == bool(part.levels) and all(
                unit.factor > 0 for unit in part.other_units
            )
    return True


def _trees_end(trees: Any) -> bool:
    """Every path is at a leaf by the stated depth."""
    nodes = trees.roots
    for _ in range(trees.depth):
        nodes = np.unique(trees.children[nodes])
    return (
        min(trees.roots.min(), trees.children.min()) >= 0
        and (trees.children[nodes] == nodes[:, None]).all()
        and np.isfinite(trees.values[nodes]).all()
    )


def _card_fits(card: Card) -> bool:
    figures, classes = card.validation, set(card.classes)
    return (
        len(classes) == len(card.classes) in (2, 3)
        and tuple(figures.counts) == card.classes
        and 0 <= min(figures.counts.values()) <= sum(figures.counts.values()) == figures.n > 0
        and figures.auc.keys() <= figures.roc.keys() & figures.calibration.keys() & classes
        and (len(classes) == 3 or not figures.auc or figures.last_class in figures.auc)
        and all(low <= high for low, high in card.ranges.values())
    )


def _inputs_fit(model: Model) -> bool:
    names, card, population = model.predictor.inputs, model.card, model.population
    if not names:
        return _kind(model.predictor) == "DtctPredictor"
    known = CATALOGUE | {variable.name: variable for variable in model.variables}
    flows = [*card.flows.mean_abs.values(), *card.flows.direction.values()] if card.flows else []
    return (
        len(set(names)) == len(names)
        and set(model.required) <= set(names)
        and all(set(seen) <= set(known[name].levels) for name, seen in card.levels.items())
        and all(flow.keys() == set(names) for flow in flows)
        and len(flows) in (0, 2 * len((*model.classes, *model.pairs)))
        and model.background.shape[1:] == (len(names),)
        and 0 < len(model.background) <= _MOST_REPEATS
        and population is not None
        and population.names == names
        and isclose(sum(stratum.share for stratum in population.strata), 1)
        and all(s.share > 0 and len(s.quantiles) == len(names) for s in population.strata)
        and all(s.quantiles.size for s in population.strata)
    )


def _widths_fit(chain: Any) -> bool:
    """A tree that asked for a column past the end would read the next patient's row."""
    rows = np.zeros((1, len(chain.inputs)))
    for step in chain.steps:
        width = rows.shape[1]
        for part in _parts(step):
            if _kind(part) == "Trees" and not 0 <= part.column.min() <= part.column.max() < width:
                return False
            if _kind(part) == "Scale" and len(part.mean) != width:
                return False
        rows = step(rows)
    return True


def _answers(part: Any, model: Model) -> bool:
    """The whole is tried on its background, with and without the inputs that are optional."""
    rows: np.ndarray
    if _kind(part) == "DtctPredictor":
        side = part.architecture.side
        rows = np.random.default_rng(0).random((1, side, side), np.float32)
    elif part is model.predictor:
        least = np.where(np.isin(part.inputs, model.required), model.background[0], np.nan)
        rows = np.vstack([model.background, least])
    elif hasattr(part, "inputs"):
        rows = np.zeros((1, len(part.inputs)))
    else:
        return True
    found = part.probabilities(rows)
    return (
        found.shape == (len(rows), len(model.classes))
        and (found >= -1e-9).all()
        and np.allclose(found.sum(axis=1), 1, atol=1e-4)
    )
