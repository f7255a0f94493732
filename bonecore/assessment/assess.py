"""The one assessment behind the page, the clinic list, the PDF, FHIR and the command."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from msgspec.structs import replace

from bonecore.assessment.advice import Advice, advise
from bonecore.assessment.case import Case
from bonecore.assessment.readout import Readout, readouts
from bonecore.bundles.model import Model
from bonecore.bundles.store import load_model
from bonecore.clinical.bone_status import CLASSES
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.derived import completed, contradictions
from bonecore.clinical.facts import Facts
from bonecore.clinical.guidelines import Criterion, dxa_criteria
from bonecore.clinical.units import SI, Units
from bonecore.clinical.variable import Value, Variable, encode
from bonecore.errors import InputError
from bonecore.explain.explanation import Explanations

if TYPE_CHECKING:
    from bonecore.assessment.fusion import FusedReadout

# For men under 50 and women before the menopause, who are never given a WHO class.
_NEUTRAL_NAMES = ("normal density", "slightly low density", "low bone density")


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    case: Case
    model: Model
    facts: Facts  # the case's possible values, and what follows from them
    problems: dict[str, str]  # by variable; with any, there is no readout and no recommendation
    readout: Readout | None  # the model's output, whether or not it counts
    note: str  # why there is no readout, or where the patient is outside the model's population
    criteria: tuple[Criterion, ...]
    advice: Advice
    film: FusedReadout | None = None  # where it counts, `readout` is its fused one
    film_note: str = ""  # why a fused model could not score the film

    @property
    def film_counts(self) -> bool:
        return self.film is not None and self.film.fused.evidence.validated

    @property
    def source(self) -> Model:
        """The model that the readout comes from."""
        return self.film.model if self.film and self.film_counts else self.model

    @property
    def inputs(self) -> pd.DataFrame:
        """The row that `source` was given."""
        return self.film.inputs if self.film and self.film_counts else self.case.table()

    @property
    def estimate(self) -> Readout | None:
        """The readout, if it is validated and neither a DXA nor a diagnosis has replaced it."""
        counts = self.readout and self.readout.evidence.validated and self.advice.screening
        return self.readout if counts else None

    @property
    def class_names(self) -> dict[str, str]:
        """What to call each of the model's classes for this patient."""
        names = CLASSES if self.facts.who_classes_apply else _NEUTRAL_NAMES
        return dict(zip(CLASSES, names, strict=True))

    @property
    def outcome(self) -> str:
        return self.class_names[CLASSES[-1]]

    @property
    def entered(self) -> list[tuple[Variable, Value]]:
        """The case's values, in the catalogue's order."""
        values = self.case.values
        applying = (v for v in _known(self.model).values() if not (v.women_only and self.facts.man))
        return [(v, values[v.name]) for v in applying if v.name in values]

    @cached_property
    def explanations(self) -> Explanations:
        return self.source.explain(self.inputs)


def can_assess(model: Model) -> bool:
    return model.classes == CLASSES and model.card.view is None and bool(model.variables)


def assess(
    case: Case, model: Model | None = None, units: Units = SI, film_model: Model | None = None
) -> Assessment:
    """`model` is any table model of bone status. `units` are those that values are worded in.

    `film_model` is a fused model. Its readout takes the place of `model`'s only where it counts.
    """
    clinical = _assessed([case], case.table(), _in_units(model or load_model(), units))[0]
    if film_model is None or clinical.problems:
        return clinical
    from bonecore.assessment.fusion import fused_readout

    try:
        film = fused_readout(_in_units(film_model, units), case)
    except InputError as error:
        return dataclasses.replace(clinical, film_note=str(error))
    if not film.fused.evidence.validated:
        return dataclasses.replace(clinical, film=film)
    advice = advise(clinical.facts, clinical.criteria, film.fused)
    return dataclasses.replace(clinical, film=film, readout=film.fused, note="", advice=advice)


def _in_units(model: Model, units: Units) -> Model:
    """A model's own variables stand in for the catalogue's, in its notes and explanations too."""
    if units == SI:
        return model
    return replace(model, own_variables=tuple(map(units.shown, _known(model).values())))


def assess_table(patients: pd.DataFrame, model: Model | None = None) -> list[Assessment]:
    """Row for row what `assess` gives, with the model run once for all."""
    cases = [Case.from_row(row) for row in patients.to_dict("records")]
    return _assessed(cases, patients, model or load_model())


def _assessed(cases: list[Case], patients: pd.DataFrame, model: Model) -> list[Assessment]:
    if not can_assess(model):
        raise InputError(f"{model.name} does not estimate bone status from clinical variables.")
    known = _known(model)
    problems = _problems(patients, known)
    rows = completed(patients, known).to_dict("records")
    results = []
    for position, (readout, note) in enumerate(readouts(patients, model)):
        wrong = problems.get(position, {})
        facts = Facts.of({n: v for n, v in rows[position].items() if n in known and n not in wrong})
        criteria = () if wrong else dxa_criteria(facts)
        if wrong:
            readout, note = None, " ".join(wrong.values())
            advice = Advice("open", "Check what is entered", note)
        else:
            counts = readout and readout.evidence.validated
            advice = advise(facts, criteria, readout if counts else None)
        results.append(
            Assessment(cases[position], model, facts, wrong, readout, note, criteria, advice)
        )
    return results


def _known(model: Model) -> dict[str, Variable]:
    return CATALOGUE | {variable.name: variable for variable in model.own_variables}


def _problems(patients: pd.DataFrame, known: dict[str, Variable]) -> dict[int, dict[str, str]]:
    """Impossible and contradictory values. Guidelines read more variables than the model does."""
    variables = [known[name] for name in patients if name in known]
    numbers, given = encode(patients, variables).to_numpy(), patients.notna()
    found: dict[int, dict[str, str]] = defaultdict(dict)
    for conflict in contradictions(patients):
        for row in conflict.rows.tolist():
            found[row][conflict.names[0]] = conflict.message
    # A list often has 0 for a man's age at menopause. Nothing reads it, so it is no problem.
    men = patients.reindex(columns=["sex"])["sex"].isin(["male"]).to_numpy()
    for variable, values in zip(variables, numbers.T, strict=True):
        read = given[variable.name].to_numpy() & ~(men & variable.women_only)
        for row in np.flatnonzero(read & ~variable.allows(values)).tolist():
            problem = variable.problem(patients[variable.name].iloc[row])
            found[row][variable.name] = f"{variable.label}: {problem}"
    return found
