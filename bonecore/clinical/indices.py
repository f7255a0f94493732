"""The age-and-weight indices that choose who gets DXA. See docs/reference/clinical-rules.md.

An unanswered question is worth either its points or none, so a score can be a span.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import trunc

import numpy as np
from numpy.typing import ArrayLike

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.facts import Facts, Truth, all_of
from bonecore.clinical.guidelines import long_term_steroids

_KG_PER_LB = CATALOGUE["weight_kg"].other_units[0].factor


@dataclass(frozen=True)
class Index:
    name: str
    span: tuple[float, float] | None = None  # None if the index is not for this patient
    refer: Truth = None
    note: str = ""  # its referral rule, or whom it is for

    @property
    def score(self) -> str:
        ends = dict.fromkeys(f"{end + 0:g}".replace("-", "−") for end in self.span or ())
        return " to ".join(ends)

    @property
    def verdict(self) -> str:
        if self.span is None:
            return "does not apply"
        return {True: "refer", False: "do not refer", None: "cannot be told"}[self.refer]


def screening_indices(patient: Facts) -> tuple[Index, ...]:
    """Empty without age, sex and weight."""
    if patient.lacking("age", "sex", "weight_kg"):
        return ()
    return ost(patient), orai(patient), score(patient), osiris(patient)


def ost_index(age: ArrayLike, weight_kg: ArrayLike) -> np.ndarray:
    return np.trunc(np.round((weight_kg - np.floor(age)) / 5, 6))


def ost(patient: Facts) -> Index:
    if not patient.who_classes_apply:
        return Index("OST", note="For postmenopausal women, and men of 50 or more.")
    limit = 2 if patient.woman else 4
    points = float(ost_index(patient.number("age"), patient.number("weight_kg")))
    return _scored("OST", points, [], lambda total: total < limit, f"Refers below {limit}.")


def orai(patient: Facts) -> Index:
    age, weight = _age(patient), patient.number("weight_kg")
    if not patient.woman or age < 45 or long_term_steroids(patient):
        return Index("ORAI", note="For women of 45 or more who are not on long-term steroids.")
    points = 15 if age >= 75 else 9 if age >= 65 else 5 if age >= 55 else 0
    points += 9 if weight < 60 else 3 if weight < 70 else 0
    items = [(_no(patient.yes("estrogen_now")), 2)]
    return _scored("ORAI", points, items, lambda total: total >= 9, "Refers from 9.")


def score(patient: Facts) -> Index:
    if not patient.postmenopausal or _age(patient) < 45:
        return Index("SCORE", note="For postmenopausal women of 45 or more.")
    tens_of_pounds = trunc(round(patient.number("weight_kg") / _KG_PER_LB / 10, 6))
    after_45 = patient.over("fracture_age", 45)
    items = [
        (patient["ethnicity"] != "black" if "ethnicity" in patient else None, 5),
        (patient.yes("rheumatoid_arthritis"), 4),
        *((all_of(patient.yes(f"fragility_{s}"), after_45), 4) for s in ("wrist", "hip", "rib")),
        (_no(patient.yes("estrogen_ever")), 1),
    ]
    points = 3 * (_age(patient) // 10) - tens_of_pounds
    return _scored("SCORE", points, items, lambda total: total >= 6, "Refers from 6.")


def osiris(patient: Facts) -> Index:
    if not patient.postmenopausal:
        return Index("OSIRIS", note="For postmenopausal women.")
    points = 0.2 * (patient.number("weight_kg") - _age(patient))
    items = [(patient.yes("estrogen_now"), 2), (patient.yes("fragility_fracture"), -2)]
    rule = "Refers at 1 or less; below −3 is high risk."
    return _scored("OSIRIS", points, items, lambda total: total <= 1, rule)


def _scored(
    name: str,
    points: float,
    items: list[tuple[Truth, int]],
    refers: Callable[[float], bool],
    rule: str,
) -> Index:
    certain = points + sum(worth for met, worth in items if met)
    possible = [worth for met, worth in items if met is None]
    low = round(certain + sum(worth for worth in possible if worth < 0), 2)
    high = round(certain + sum(worth for worth in possible if worth > 0), 2)
    if possible:
        rule += " The span covers what is not entered."
    return Index(name, (low, high), refers(low) if refers(low) == refers(high) else None, rule)


def _age(patient: Facts) -> int:
    """In completed years, as the indices were published."""
    return int(patient.number("age"))


def _no(answer: Truth) -> Truth:
    return None if answer is None else not answer
