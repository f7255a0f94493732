"""Made-up patients for demonstrations and tests. No shipped model or figure comes from them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from bonecore.clinical.bone_status import CLASSES, who_class
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.derived import SOURCES
from bonecore.clinical.variable import decode, encode
from bonecore.cohorts.population import Population
from bonecore.errors import InputError
from bonecore.saving import write_whole
from bonecore.storage import pack, unpack

MAX_ROWS = 1_000_000
_MARK = "simulated-"
_SUMMARY = Path(__file__).with_name("simulated.zip")


def simulated_cohort(rows: int = 1000, *, seed: int = 0) -> pd.DataFrame:
    """Patients drawn from the quantiles and correlations of NHANES, with a T-score each."""
    if not 1 <= rows <= MAX_ROWS or seed < 0:
        raise InputError(f"Ask for 1 to {MAX_ROWS:,} rows, with a seed of 0 or more.")
    population = _population()
    variables = [CATALOGUE[name] for name in population.names]
    drawn = population.sample(rows, seed).round({v.name: v.decimals or 0 for v in variables})
    cohort = decode(drawn, variables)
    menopause = cohort["menopause_age"].clip(upper=cohort["age"])
    cohort["menopause_age"] = menopause.where(cohort["postmenopausal"] == 1)
    cohort["bone_status"] = np.take(CLASSES, who_class(cohort["t_score"]))
    cohort.insert(0, "id", [f"{_MARK}{number}" for number in range(1, rows + 1)])
    return cohort


def are_simulated(ids: Iterable[object]) -> bool:
    """Whether any is. The mark is in the id, so that it survives being saved as a file."""
    return any(str(name).startswith(_MARK) for name in ids)


def save_summary(cohort: pd.DataFrame, path: Path | None = None) -> None:
    """Rebuild what `simulated_cohort` draws from."""
    variables = [
        variable
        for name, variable in CATALOGUE.items()
        if name in cohort
        and name not in SOURCES
        and (variable.role in ("predictor", "treatment") or name == "t_score")
    ]
    population = Population.of(encode(cohort, variables), variables)
    write_whole(path or _SUMMARY, pack(population, version=1))


@cache
def _population() -> Population:
    return unpack(_SUMMARY.read_bytes(), Population, version=1, name=_SUMMARY.name)
