"""The outcome column as classes, ordered so that the event comes last."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bonecore.clinical.bone_status import CLASSES, names_a_t_score, names_density, who_class
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.cohorts.table_headers import squash
from bonecore.cohorts.table_levels import code_of, vocabulary
from bonecore.errors import InputError
from bonecore.studies.columns import faulty, spellings, words

UNKNOWN = -1
_STATUS = vocabulary(CATALOGUE["bone_status"])
_NEGATION = re.compile(r"(no|non|not|without)\b|non(?=osteo|fract)")
_NO_EVENT = ("normal", "control", "controls", "healthy", "none")
# Words that show an outcome to be something other than bone status.
_OTHER_OUTCOME = re.compile(
    r"fract|arthr[io]|\b(fx|broke|broken|falls?|fell|death|died|mortality)\b|\bknee hip$"
)
_ORDERS = (
    ("no", "yes"),
    ("0", "1", "2"),
    ("low", "medium", "moderate", "intermediate", "high"),
    ("none", "mild", "moderate", "severe"),
    ("knee", "hip"),  # as in the osteoarthritis paper
    ("gonarthrosis", "coxarthrosis"),
)


@dataclass(frozen=True)
class Outcome:
    column: str
    classes: tuple[str, ...]
    ordered: bool = True

    @property
    def event(self) -> str:
        return self.classes[-1]

    @property
    def wording(self) -> str:
        """The event, as it reads after "for"."""
        return f'"{self.column}"' if self.event == "yes" else self.event

    @property
    def is_bone_status(self) -> bool:
        """Whether later classes are known to mean lower bone density."""
        if self.classes == ("no", "yes"):
            return squash(self.column) == "osteoporosis"
        return self.classes == tuple(name for name in CLASSES if name in self.classes)

    @property
    def is_about_density(self) -> bool:
        return names_density(self.column, *self.classes)

    @property
    def is_something_else(self) -> bool:
        """Whether its names rule bone status out. Those of "Group", with 0 and 1, do not."""
        known = CATALOGUE.get(self.column)
        named = _OTHER_OUTCOME.search(words(" ".join((self.column, *self.classes))))
        return not self.is_about_density and bool(named or (known and known.role != "density"))


def read_outcome(
    table: pd.DataFrame, column: str, event: str | None = None
) -> tuple[Outcome, np.ndarray]:
    """The outcome, and each row's position among its classes or `UNKNOWN`."""
    names = class_names(table, column)
    counts = names.value_counts()
    if not 2 <= len(counts) <= 3 and not is_t_score(table, column):
        shown = [f"{name} ({count:,})" for name, count in counts.head(6).items()]
        raise InputError(
            f'An outcome has two or three classes, or is a T-score with "T-score" in its header. '
            f'"{column}" has {len(counts):,}: {", ".join(shown) or "it is empty"}.'
        )
    found = CLASSES if is_t_score(table, column) else tuple(counts.index)
    outcome = _ordered(column, found, event)
    return outcome, positions(names, outcome.classes)


def positions(names: pd.Series, classes: tuple[str, ...]) -> np.ndarray:
    return pd.Index(classes).get_indexer(names)


def is_t_score(table: pd.DataFrame, column: str) -> bool:
    return names_a_t_score(column) and table[column].nunique() > 3


def class_names(table: pd.DataFrame, column: str) -> pd.Series:
    """Each row's class by name, or NaN."""
    if is_t_score(table, column):
        scores = t_scores(table, column)
        return pd.Series(np.take(CLASSES, who_class(scores))).where(~np.isnan(scores))
    names = spellings(table[column]).reset_index(drop=True)
    if names.nunique() > 20:
        return names
    statuses = {name: _STATUS.get(code_of(name)) for name in names.dropna().unique()}
    # Of two classes, "low bone mass" takes in osteoporosis too, and is not osteopenia.
    if CLASSES[-1] in statuses.values() or {*map(code_of, statuses)} == set(CLASSES[:2]):
        return names.replace({name: status for name, status in statuses.items() if status})
    return names


def t_scores(table: pd.DataFrame, column: str) -> np.ndarray:
    variable = CATALOGUE.get(column, CATALOGUE["t_score"])
    scores = pd.to_numeric(table[column], errors="coerce").to_numpy(float)
    if len(wrong := faulty(variable, table[column], scores)):
        problem = variable.problem(table[column].iloc[wrong[0]])
        raise InputError(f'Patient row {wrong[0] + 1}, "{column}": {problem}')
    return scores


def _ordered(column: str, found: tuple[str, ...], event: str | None) -> Outcome:
    natural = _natural_order(found)
    if event is None:
        if natural is None:
            options = " or ".join(f'--event "{name}"' for name in sorted(found))
            raise InputError(f'"{column}": which class is to be predicted? Say so with {options}.')
        return Outcome(column, natural)
    asked = {"1": "yes", "0": "no"}.get(event, event) if natural == ("no", "yes") else event
    last = next((name for name in found if code_of(name) == code_of(asked)), None)
    if last is None:
        raise InputError(f'--event: "{event}" is not one of: {", ".join(sorted(found))}.')
    order = natural or tuple(sorted(found))
    if (natural or all(map(str.isdigit, found))) and last in (order[0], order[-1]):
        return Outcome(column, order if last == order[-1] else order[::-1])
    return Outcome(column, (*(name for name in order if name != last), last), len(found) == 2)


def _natural_order(found: tuple[str, ...]) -> tuple[str, ...] | None:
    """None where it would be a guess: 1 and 2 are "yes" and "no" in some surveys."""
    by_code = {code_of(name): name for name in found}
    for order in (CLASSES, *_ORDERS):
        if by_code.keys() <= set(order) and by_code.keys() != {"1", "2"}:
            return tuple(by_code[name] for name in order if name in by_code)
    absent = [name for name in found if code_of(name) in _NO_EVENT or _NEGATION.match(words(name))]
    if len(found) == 2 and len(absent) == 1:
        return absent[0], *(name for name in found if name not in absent)
    return None
