"""A fitted model with its card: the object that a bundle stores and the API hands out."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np
import pandas as pd

from bonecore.bundles.card import Card
from bonecore.bundles.screen import Screened, screen
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.cohorts.population import Population
from bonecore.errors import InputError
from bonecore.explain.explanation import Explanations, target_column
from bonecore.explain.shapley import shapley_values
from bonecore.models.fitted.predictor import Predictor, pair_names

if TYPE_CHECKING:
    from bonecore.explain.lime import LimeExplanation


class Model(msgspec.Struct, frozen=True, dict=True, eq=False):
    """Tables go in under the catalogue's column names; an absent column is all unknown."""

    card: Card
    predictor: Predictor
    required: tuple[str, ...] = ()
    own_variables: tuple[Variable, ...] = ()  # the inputs that the catalogue lacks
    population: Population | None = None
    background: np.ndarray = msgspec.field(default_factory=lambda: np.empty((0, 0)))

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    @property
    def pairs(self) -> tuple[str, ...]:
        return pair_names(self.classes)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        known = CATALOGUE | {variable.name: variable for variable in self.own_variables}
        return tuple(known[name] for name in self.predictor.inputs)

    def with_card(self, **changes: Any) -> Self:
        """The same model, with these fields of its card changed."""
        return msgspec.structs.replace(self, card=replace(self.card, **changes))

    def screen(self, patients: pd.DataFrame) -> Screened:
        """Which rows can be scored, and what there is to say about each."""
        if not self.variables:
            raise InputError(f"{self.name} reads radiographs, not tables.")
        return screen(patients, self.variables, self.required, self.card)

    def predict(self, patients: pd.DataFrame) -> pd.DataFrame:
        """`id`, `p_<class>` and `note`, row for row. An unscorable row has only its note."""
        screened = self.screen(patients)
        probabilities = np.full((len(patients), len(self.classes)), np.nan)
        if screened.scorable.any():
            probabilities[screened.scorable] = self.predictor.probabilities(screened.rows)
        result = pd.DataFrame(probabilities, patients.index, [f"p_{c}" for c in self.classes])
        result.insert(0, "id", patients["id"] if "id" in patients else range(1, len(result) + 1))
        return result.assign(note=screened.notes)

    def explain(self, patients: pd.DataFrame) -> Explanations:
        """SHAP values of every class and pair, in probability."""
        screened = self.screen(patients)
        width = len(self.classes) + len(self.pairs)
        base = np.full((len(patients), width), np.nan)
        effects = np.full((len(patients), len(self.variables), width), np.nan)
        base[screened.scorable], effects[screened.scorable] = shapley_values(
            self.predictor, screened.rows, self.background
        )
        return Explanations(
            self.name, self.classes, self.pairs, self.variables, screened.numbers, base, effects
        )

    def lime(self, patient: pd.DataFrame, target: str | None = None) -> LimeExplanation:
        """LIME for a table's first row."""
        from bonecore.explain.lime import explain_with_lime

        screened = self.screen(patient.head(1))
        if self.population is None or not screened.scorable.any():
            raise InputError(" ".join(screened.notes) or "There is no patient to explain.")
        column = target_column(self.classes, self.pairs, target)
        return explain_with_lime(
            self.predictor, self.population, self.variables, screened.rows[0], column
        )

    def __repr__(self) -> str:
        return f"<Model {self.name} of {self.card.trained}>"
