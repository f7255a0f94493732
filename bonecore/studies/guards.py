"""From a table and settings to a cohort that is safe to learn from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bonecore.bundles.card import Labels
from bonecore.clinical.bone_status import CLASSES, who_class
from bonecore.clinical.derived import completed
from bonecore.clinical.variable import Variable
from bonecore.cohorts.table_levels import code_of
from bonecore.errors import InputError
from bonecore.studies import repeats
from bonecore.studies.cohort import Cohort, Guard
from bonecore.studies.columns import column_named, listed, read_columns, spellings, words
from bonecore.studies.inputs import choose_inputs
from bonecore.studies.leaks import follows_density, is_identifier, leaks
from bonecore.studies.outcome import UNKNOWN, Outcome, is_t_score, read_outcome, t_scores
from bonecore.studies.settings import NOT_BONE_STATUS, Settings
from bonecore.validation.sample_size import riley_minimum

FEWEST_PATIENTS = 40
FEWEST_IN_A_CLASS = 10
_DXA_SITES = ("t_score_femoral_neck", "t_score_total_hip", "t_score_spine")


@dataclass(frozen=True)
class Rules:
    """What a preset asks of the table."""

    most_missing: float = 1.0  # the share of its inputs that a row may lack
    derived: tuple[str, ...] = ()  # offered as inputs wherever they can be worked out
    keep_treatments: bool = False

    @property
    def why_dropped(self) -> str:
        if 0 < self.most_missing < 1:
            return f"over {self.most_missing:.0%} of the inputs are missing"
        return "every input is missing" if self.most_missing else "an input is missing"


def guarded(table: pd.DataFrame, settings: Settings, rules: Rules) -> Cohort:
    table = _with_derived(table, (*rules.derived, *settings.inputs))
    column = column_named(table, settings.outcome, "--outcome")
    outcome, y = read_outcome(table, column, settings.event)
    guards = [*dropped(y == UNKNOWN, "the outcome is unknown")]
    table, y = table[y != UNKNOWN], y[y != UNKNOWN]
    check_size(outcome, y, "rows")

    columns = read_columns(table.drop(columns="id", errors="ignore"))
    others = columns.numbers.drop(columns=column, errors="ignore")
    identifiers = [n for n in others if is_identifier(columns.variables[n], others[n].to_numpy())]
    others = others.drop(columns=identifiers)
    patient, keys = repeats.patients(table.drop(columns=column), others, settings.patient)
    variables = [columns.variables[name] for name in others]
    leaking = leaks(others, variables, outcome, y)
    of_density = follows_density(others, variables, outcome, y)
    if not of_density and _may_be_bone_status(outcome, settings):
        of_density = True
        guards += _doubt_about(outcome, settings)
    leaking |= dict.fromkeys(("id", *identifiers, *keys), "it is an identifier")
    choice = choose_inputs(table, columns, column, leaking, settings, rules.keep_treatments)
    guards += choice.guards

    missing = columns.numbers[list(choice.inputs)].isna().mean(axis=1).to_numpy()
    lacking = (missing > rules.most_missing) | (missing == 1)
    guards += dropped(lacking, rules.why_dropped)
    table, numbers, y, patient = (part[~lacking] for part in (table, columns.numbers, y, patient))
    counted = repeats.one_row_each(patient, settings.seed)
    if len(counted) < len(y):
        guards.append(_repeats_guard(len(y), len(counted), keys))
    causes = " ".join(guard.message for guard in guards if guard.kind in ("rows", "repeats"))
    check_size(outcome, y[counted], "patients", causes)
    guards.append(
        _size_guard([columns.variables[name] for name in choice.inputs], outcome, y[counted])
    )
    ids = table["id"].astype(str).fillna("") if "id" in table else table.index + 1
    return Cohort(
        outcome=outcome,
        labels=replace(labels_of(table, outcome, y, settings), of_density=of_density),
        rows=table.index.to_numpy(),
        ids=tuple(map(str, ids)),
        y=y,
        t_score=_t_score(table, numbers, outcome, y),
        patient=patient,
        counted=counted,
        subgroup=_subgroup(table, settings.without),
        variables=tuple(columns.variables.values()),
        numbers=numbers.to_numpy(),
        inputs=choice.inputs,
        treatments=choice.treatments,
        guards=tuple(guards),
    )


def check_size(outcome: Outcome, y: np.ndarray, unit: str, cause: str = "") -> None:
    counts = np.bincount(y, minlength=len(outcome.classes))
    if len(y) < FEWEST_PATIENTS or counts.min() < FEWEST_IN_A_CLASS:
        each = ", ".join(f"{n:,} {name}" for name, n in zip(outcome.classes, counts, strict=True))
        raise InputError(
            f'There are {len(y):,} {unit} with "{outcome.column}" ({each}). At least '
            f"{FEWEST_PATIENTS} are needed, and {FEWEST_IN_A_CLASS} in each class. {cause}".strip()
        )


def check_folds(folds: int, y: np.ndarray) -> None:
    if folds > (fewest := np.bincount(y).min()):
        raise InputError(f"--folds: {folds} is more than the smallest class's {fewest} patients.")


def labels_of(table: pd.DataFrame, outcome: Outcome, y: np.ndarray, settings: Settings) -> Labels:
    """DXA only on the user's word, the header's, or that of T-scores at the hip or spine."""
    source = f'The table\'s column "{outcome.column}"'
    note = f" {settings.labels_note}".rstrip()
    if settings.labels == "not-bone-status":
        return Labels("other", f"{source}, which is not bone status.{note}")
    if settings.labels:
        how = "" if settings.labels == "other" else f", measured by {settings.labels}"
        return Labels(settings.labels, f"{source}{how}.{note}")
    if not outcome.is_about_density:
        return Labels("other", f"{source}.{note}")
    if outcome.column in _DXA_SITES or {"dxa", "dexa"} & set(words(outcome.column).split()):
        return Labels("DXA", f"{source}, whose header says that it is from DXA.{note}")
    sites = table.reindex(columns=_DXA_SITES).apply(pd.to_numeric, errors="coerce").min(axis=1)
    if outcome.classes == CLASSES and np.mean(sites.notna() & (who_class(sites) == y)) >= 0.95:
        return Labels("DXA", f"{source}, which follows the lowest hip or spine T-score.{note}")
    return Labels("other", f"{source}. How it was measured was not stated (--labels).{note}")


def dropped(rows: np.ndarray, why: str) -> Iterator[Guard]:
    if rows.any():
        yield Guard("rows", f"Left out {rows.sum():,} of {len(rows):,} rows: {why}.")


def _may_be_bone_status(outcome: Outcome, settings: Settings) -> bool:
    """Until it is shown to be something else, so that a bare name cannot escape the DXA rule."""
    return not outcome.is_something_else and settings.labels != NOT_BONE_STATUS


def _doubt_about(outcome: Outcome, settings: Settings) -> Iterator[Guard]:
    if not outcome.is_about_density and settings.labels in (None, "other"):
        yield Guard(
            "labels",
            f'"{outcome.column}" may be bone status, of which a model counts only if it came from '
            f"DXA. If it did, or is something else, say so: --labels DXA or {NOT_BONE_STATUS}.",
        )


def _with_derived(table: pd.DataFrame, wanted: Collection[str]) -> pd.DataFrame:
    """Filled in as it will be when a patient is scored, with only the `wanted` columns added."""
    table = table.rename(columns=str).reset_index(drop=True)
    worked_out = completed(table, wanted)
    added = [name for name in wanted if name in worked_out and worked_out[name].notna().any()]
    return worked_out[list(dict.fromkeys([*table, *added]))]


def _repeats_guard(rows: int, patients: int, keys: Sequence[str]) -> Guard:
    told = f"by {listed(keys)} (--patient) and by identical rows" if keys else "by identical rows"
    message = (
        f"The {rows:,} rows are of {patients:,} patients, told {told}. A patient's rows stay in "
        "one fold, and one of them, drawn at random, counts in the figures."
    )
    return Guard("repeats", message, tuple(keys))


def _size_guard(inputs: Sequence[Variable], outcome: Outcome, y: np.ndarray) -> Guard:
    parameters = sum(max(1, len(variable.levels) - 1) for variable in inputs)
    needed = riley_minimum(parameters, float(np.mean(y == len(outcome.classes) - 1)))
    verdict = "meets" if len(y) >= needed else "is below"
    message = (
        f"The sample of {len(y):,} {verdict} Riley's minimum of {needed:,} for a regression on "
        f"{parameters:,} parameters. More flexible models need more."
    )
    return Guard("size", message)


def _t_score(
    table: pd.DataFrame, numbers: pd.DataFrame, outcome: Outcome, y: np.ndarray
) -> np.ndarray | None:
    """The T-scores behind the classes, which the default kind learns from where it can."""
    if outcome.classes != CLASSES:
        return None
    if is_t_score(table, outcome.column):
        return t_scores(table, outcome.column)
    scores = numbers.reindex(columns=["t_score"])["t_score"].to_numpy()
    return scores if not np.isnan(scores).any() and (who_class(scores) == y).all() else None


def _subgroup(table: pd.DataFrame, without: str | None) -> np.ndarray:
    if not without:
        return np.zeros(len(table), bool)
    name, _, value = (part.strip() for part in without.partition("="))
    cells = spellings(table[column_named(table, name, "--without")])
    wanted = {code_of(value), *spellings(pd.Series([value]))}
    members = cells.map(code_of, na_action="ignore").isin(wanted).to_numpy()
    if not members.any():
        raise InputError(f'--without: no row has "{value}" in "{name}".')
    return members
