"""Pounds among kilograms are asked about, and kilograms alone are not."""

import numpy as np
import pytest

from bonecore.cohorts.table_weights import mixes_pounds
from bonecore.cohorts.tables import read_table
from bonecore.errors import InputError

KILOGRAMS = [52, 61, 58, 70, 66, 74, 49, 63, 81, 57]


def weights(header, cells, **answers):
    data = "\n".join([f"id,{header}", *(f"p{n},{cell}" for n, cell in enumerate(cells))])
    return read_table(data.encode(), answers=answers)["weight_kg"].tolist()


def test_a_mixed_column_is_asked_about_until_its_units_are_given():
    cells = [*KILOGRAMS, 132, 154]
    with pytest.raises(InputError, match=r'mix kg and lb, from 49 to 154.*"154 lb"'):
        weights("Weight", cells)
    assert weights("Weight", cells, **{"weight_kg.unit": "kg"}) == cells
    assert weights("Weight (kg)", cells) == cells
    typed = weights("Weight", [*KILOGRAMS, "132 lb", "154 lb"])
    assert typed == pytest.approx([*KILOGRAMS, 59.87, 69.85], abs=0.01)


def test_height_tells_a_heavy_patient_from_one_in_pounds():
    others = [f"{kg},{cm}" for kg, cm in zip(KILOGRAMS, range(156, 176, 2), strict=True)]
    assert weights("Weight,Height", [*others, "115,192"])[-1] == 115
    with pytest.raises(InputError, match="mix kg and lb"):
        weights("Weight,Height", [*others, "115,150"])


@pytest.mark.parametrize("with_heights", [False, True])
@pytest.mark.parametrize(
    ("rows", "in_pounds", "least", "most"),
    [
        *((rows, 0, 0, 0.05) for rows in (1, 5, 20, 200)),
        (5000, 0, 0, 0),
        (20, 5, 0.9, 1),
        (200, 20, 1, 1),
        (5000, 100, 1, 1),
    ],
)
def test_rates_on_real_weights(nhanes_cohort, with_heights, rows, in_pounds, least, most):
    people = nhanes_cohort[["weight_kg", "height_cm"]].dropna().to_numpy()
    random, found = np.random.default_rng(0), []
    for _ in range(100):
        weight, height = random.choice(people, rows, replace=False).T
        weight[:in_pounds] /= 0.45359237
        heights = height if with_heights else np.full(rows, np.nan)
        found.append(mixes_pounds("weight_kg", weight, heights))
    assert least <= np.mean(found) <= most
