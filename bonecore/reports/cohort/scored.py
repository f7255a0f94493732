"""One model applied to a whole table, once, however often the table is then filtered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bonecore.bundles.card import class_names
from bonecore.bundles.model import Model
from bonecore.clinical.bone_status import who_class
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.derived import completed
from bonecore.clinical.variable import Variable, decode, encode
from bonecore.errors import InputError
from bonecore.explain.cohort import Cohort
from bonecore.explain.flows import Flows
from bonecore.explain.progressive import Explaining
from bonecore.studies.columns import described

if TYPE_CHECKING:
    from bonecore.studies.result import StudyResult

_DRAWN = 4000  # made-up patients who stand for the training population
_PATIENTS_PER_LEVEL = 5
_RECORD_NUMBERS_FROM = 100_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What a study knows of the rows that its model learned from."""

    probabilities: np.ndarray  # each from a fold's model that had not seen the row
    measured: np.ndarray  # positions among the classes


def studied_rows(result: StudyResult) -> tuple[pd.DataFrame, HeldOut]:
    """One row for each patient, as in the study's own figures."""
    cohort, rows = result.cohort, result.cohort.counted
    table = decode(cohort.encoded, cohort.variables).assign(id=list(cohort.ids)).iloc[rows]
    return table, HeldOut(result.entry().probabilities[rows], cohort.y[rows])


def with_named_classes(model: Model) -> Model:
    """So that a chart speaks of the chance of "fracture", not of the chance of "yes"."""
    card = model.card
    if card.classes != ("no", "yes") or not card.outcome:
        return model
    classes = tuple(class_names(card).values())

    def renamed(figures: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        return {new: figures[old] for old, new in zip(card.classes, classes, strict=True)}

    flows = card.flows and Flows(
        card.flows.patients, renamed(card.flows.mean_abs), renamed(card.flows.direction)
    )
    return model.with_card(classes=classes, flows=flows)


class ScoredTable:
    def __init__(self, model: Model, source: pd.DataFrame, held_out: HeldOut | None = None):
        self.model, self.source, self.held_out = model, source, held_out
        patients = source.reset_index(drop=True)
        screened = model.screen(patients)
        scorable, positions = screened.scorable, patients.index.to_series()
        ids = patients.get("id", positions + 1).fillna("row " + (positions + 1).astype(str))
        notes = pd.DataFrame({"id": ids.astype(str), "note": screened.notes})
        if not scorable.any():
            why = f" The commonest reason: {notes['note'].mode()[0]}" if len(notes) else ""
            raise InputError(f"{model.name} can score none of the {len(notes):,} rows.{why}")
        self.ids, self.left_out = notes["id"][scorable], notes[~scorable]
        self.outside_population = int((scorable & ~screened.within_population).sum())

        patients = patients[scorable]
        table, known = _with_variables(completed(patients), model)
        numbers = _possible_values(table, [v for v in known.values() if v.name in table])
        dropped = (table[numbers.columns].notna() & numbers.isna()).sum()
        self.impossible = {known[name].label: int(n) for name, n in dropped.items() if n}
        self.numbers = _with_bone_status(numbers).dropna(axis=1, how="all")
        self.variables = {name: known[name] for name in self.numbers}
        # The labels of the columns that the model takes no notice of, DXA results apart.
        given = (
            known.get(name, Variable(name, name)) for name in patients.dropna(axis=1, how="all")
        )
        taken = ("id", model.card.outcome, *model.predictor.inputs)
        self.unused = [v.label for v in given if v.name not in taken and v.role != "density"]

        if held_out:
            chances = held_out.probabilities[scorable]
        else:
            chances = model.predictor.probabilities(screened.rows)
        self.probabilities = pd.DataFrame(chances, patients.index, list(model.classes))
        self.explaining = Explaining(model.explain, patients)
        self.trained_on = model.population.sample(_DRAWN) if model.population else None
        self._lime: dict[tuple[int, str], dict[str, float]] = {}

    def patient(self, row: int) -> pd.DataFrame:
        return self.source.iloc[[row]].assign(id=self.ids[row])

    def lime_weights(self, row: int, target: str) -> dict[str, float]:
        if (row, target) not in self._lime:
            bars = self.model.lime(self.patient(row), target).bars
            self._lime[row, target] = {bar.variable.name: bar.effect for bar in bars}
        return self._lime[row, target]

    def outcomes(self) -> list[Variable]:
        """Columns that could hold the measured class. Those that name the classes come first."""
        inputs = self.model.predictor.inputs
        others = [v for v in self.variables.values() if v.name not in inputs and not self.held_out]
        found = [variable for variable in others if len(self._classes_in(variable)) >= 2]
        own = [variable for variable in found if variable.name == self.model.card.outcome]
        return own or sorted(found, key=lambda variable: variable.kind != "category")

    def cohort(self, outcome: Variable | None) -> Cohort:
        index = self.numbers.index
        if outcome:
            measured = self.numbers[outcome.name].map(self._classes_in(outcome))
        else:
            measured = pd.Series(self.held_out.measured[index] if self.held_out else np.nan, index)
        explanations = self.explaining.explanations()
        return Cohort(
            self.variables, self.numbers, self.ids, self.probabilities, measured, explanations
        )

    def _classes_in(self, variable: Variable) -> dict[float, int]:
        """From a column's encoded values to the positions of the classes that they stand for."""
        classes = {name.casefold(): code for code, name in enumerate(self.model.classes)}
        if variable.kind == "yes_no":
            return {0: 0, 1: 1} if len(classes) == 2 else {}
        if variable.kind == "category":
            levels = enumerate(level.casefold() for level in variable.levels)
            return {code: classes[level] for code, level in levels if level in classes}
        codes = {float(name): code for name, code in classes.items() if name.isdecimal()}
        return codes if codes and self.numbers[variable.name].dropna().isin(codes).all() else {}


def _with_variables(table: pd.DataFrame, model: Model) -> tuple[pd.DataFrame, dict[str, Variable]]:
    """Columns that neither the catalogue nor the model knows are described from their values."""
    known = CATALOGUE | {variable.name: variable for variable in model.variables}
    found = (described(name, table[name]) for name in table if name not in known and name != "id")
    others = [other for other in found if other and not _may_identify(*other)]
    tidied = pd.DataFrame(dict(table.items()) | {v.name: values for v, values in others})
    return tidied, known | {variable.name: variable for variable, _ in others}


def _may_identify(variable: Variable, values: pd.Series) -> bool:
    """Names and record numbers must not reach Table 1, which leaves in files without rows."""
    if variable.kind != "number":
        return len(variable.levels) > values.count() / _PATIENTS_PER_LEVEL
    numbers = pd.to_numeric(values, errors="coerce").dropna()
    return variable.decimals == 0 and (numbers.is_unique or numbers.min() >= _RECORD_NUMBERS_FROM)


def _possible_values(patients: pd.DataFrame, variables: Sequence[Variable]) -> pd.DataFrame:
    numbers = encode(patients, variables)
    return numbers.where(np.column_stack([v.allows(numbers[v.name].to_numpy()) for v in variables]))


def _with_bone_status(numbers: pd.DataFrame) -> pd.DataFrame:
    """Where the table gives no class, the T-score does."""
    if "t_score" not in numbers:
        return numbers
    derived = pd.Series(who_class(numbers["t_score"]), numbers.index, float)
    derived = derived.where(numbers["t_score"].notna())
    return numbers.assign(bone_status=numbers.get("bone_status", derived).fillna(derived))
