"""From a fitted predictor and its card to a model that is ready to be saved."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bonecore.bundles.card import Card
from bonecore.bundles.model import Model
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable, decode
from bonecore.cohorts.population import Population
from bonecore.explain.background import synthetic_background
from bonecore.explain.flows import Flows
from bonecore.models.fitted.predictor import Predictor


def table_model(
    card: Card,
    predictor: Predictor,
    cohort: pd.DataFrame,
    variables: Sequence[Variable],
    *,
    required: Sequence[str] = (),
    explained: int = 2000,
) -> Model:
    """Add what comes from the encoded training table, all of it aggregate or synthetic.

    That is the population's ranges (unless the card gives one), the background, and the Sankey's
    flows, which are taken from a random sample of `explained` rows.
    """
    by_name = {variable.name: variable for variable in variables}
    inputs = [by_name[name] for name in predictor.inputs]
    table = cohort[list(predictor.inputs)]
    required = tuple(name for name in required if name in table)
    population = Population.of(table, inputs)
    ranges = {v.name: _range(table[v.name], v) for v in inputs if v.kind == "number"}
    levels = {
        v.name: tuple(v.levels[int(code)] for code in np.unique(table[v.name].dropna()))
        for v in inputs
        if v.kind == "category"
    }
    model = Model(
        card=replace(card, ranges=ranges | card.ranges, levels=levels),
        predictor=predictor,
        required=required,
        own_variables=tuple(v for v in inputs if CATALOGUE.get(v.name) != v),
        population=population,
        background=synthetic_background(predictor, population, table.to_numpy(), required),
    )
    sample = decode(table.sample(min(explained, len(table)), random_state=0), inputs)
    return model.with_card(flows=Flows.of(model.explain(sample)))


def _range(values: pd.Series, variable: Variable) -> tuple[float, float]:
    """Rounded outwards, so that an end is not simply one person's value."""
    low, high = values.min(), values.max()
    step = 1.0 if variable.name == "age" else 10 ** np.floor(np.log10((high - low or 1) / 5))
    return float(np.round(np.floor(low / step) * step, 12)), float(
        np.round(np.ceil(high / step) * step, 12)
    )
