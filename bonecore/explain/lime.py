"""LIME for tables: a weighted linear fit to the model among made-up neighbours of a patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from lime.lime_base import LimeBase

from bonecore.clinical.variable import Variable
from bonecore.cohorts.population import Population
from bonecore.explain.explanation import Contribution, Explanation
from bonecore.models.fitted.predictor import Predictor

_NOTABLE = 3  # how many of a method's leading variables the other is held to


@dataclass(frozen=True)
class LimeBar(Contribution):
    """`effect` is that of lying in the patient's quarter or category, rather than in another."""

    condition: str  # such as "Weight up to 67 kg"


@dataclass(frozen=True)
class LimeExplanation:
    bars: tuple[LimeBar, ...]  # largest first
    fit: float  # the share of the model's variation among the neighbours that the bars explain

    def disagreements(self, shap: Explanation) -> list[Variable]:
        """Leading variables of either method to which the two give opposite directions."""
        effects = {part.variable: part.effect for part in shap.contributions}
        leading = {part.variable for part in self.bars[:_NOTABLE] + shap.contributions[:_NOTABLE]}
        return [
            bar.variable
            for bar in self.bars
            if bar.variable in leading and bar.effect * effects[bar.variable] < 0
        ]


def explain_with_lime(
    predictor: Predictor,
    population: Population,
    variables: Sequence[Variable],
    row: np.ndarray,
    column: int,
) -> LimeExplanation:
    """The method of lime's tabular explainer, on fixed draws so that the bars never change.

    What is unknown for the patient stays unknown for the neighbours, and gets no bar.
    """
    neighbours = np.array(population.shuffled[list(predictor.inputs)], order="F")  # by column
    neighbours[0] = row
    neighbours[:, np.isnan(row)] = np.nan
    entered = np.flatnonzero(~np.isnan(row)).tolist()
    groups = [_group(variables[i], row[i], neighbours[:, i]) for i in entered]
    alike = np.array([members for members, _ in groups], float).T

    width = 0.75 * np.sqrt(len(entered))
    local = LimeBase(lambda distance: np.exp(-0.5 * (distance / width) ** 2), random_state=0)
    _, weights, fit, _ = local.explain_instance_with_data(
        alike,
        predictor.outputs(neighbours),
        distances=np.sqrt((1 - alike).sum(axis=1)),
        label=column,
        num_features=len(entered),
        feature_selection="none",
    )
    bars = []
    for position, weight in weights:
        variable, number = variables[entered[position]], row[entered[position]]
        bars.append(LimeBar(variable, variable.decode(number), float(weight), groups[position][1]))
    return LimeExplanation(tuple(bars), float(fit))


def _group(variable: Variable, number: float, drawn: np.ndarray) -> tuple[np.ndarray, str]:
    """Which neighbours share the patient's category or quarter, and its name."""
    if variable.kind != "number":
        return drawn == number, f"{variable.label}: {variable.format(variable.decode(number))}"
    edges = np.array([-np.inf, *np.nanquantile(drawn, [0.25, 0.5, 0.75]), np.inf])
    upper = np.searchsorted(edges, number)
    low, high = edges[upper - 1], edges[upper]
    if np.isinf(low):
        span = f"up to {variable.format(high)}"
    elif np.isinf(high):
        span = f"over {variable.format(low)}"
    else:
        span = (
            f"{variable.format(low).removesuffix(variable.unit).strip()} to {variable.format(high)}"
        )
    return (low < drawn) & (drawn <= high), f"{variable.label} {span}"
