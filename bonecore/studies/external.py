"""A bundle on another table: how it does there, and the same model set to that population."""

import re
import warnings
from dataclasses import astuple, dataclass, replace
from datetime import date
from typing import Literal, Self

import msgspec
import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator

from bonecore.bundles.card import Labels, Table
from bonecore.bundles.model import Model
from bonecore.bundles.store import is_shipped
from bonecore.clinical.bone_status import CLASSES
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import encode
from bonecore.cohorts.nhanes_files import FIRST_YEAR
from bonecore.cohorts.table_levels import code_of
from bonecore.errors import InputError
from bonecore.explain.background import synthetic_background
from bonecore.explain.flows import Flows
from bonecore.models.fitted.wrappers import Recalibrated, log_probabilities
from bonecore.models.platt import platt
from bonecore.studies import repeats
from bonecore.studies.baseline import baseline
from bonecore.studies.cohort import SUBGROUPS, Guard, subgroups
from bonecore.studies.columns import column_named, listed, words
from bonecore.studies.export import marked
from bonecore.studies.guards import FEWEST_IN_A_CLASS, check_size, dropped, labels_of
from bonecore.studies.outcome import UNKNOWN, Outcome, class_names, positions, read_outcome
from bonecore.studies.referral import referral
from bonecore.studies.settings import Settings
from bonecore.validation.engine import Dataset, Protocol, cross_validate
from bonecore.validation.results import Interval, Validation
from bonecore.validation.summary import slices_by, summarise

_EXPLAINED = 100
_OWN_ROWS = "These are the patients that the model learned from, on whom any model looks too good."
_UNSURE = "The model may have learned from some of these patients: a bundle keeps no list of them."
_SCHEMES = {
    "none": "The saved model, unchanged, scored other patients.",
    "unknown": f"The saved model, unchanged, scored another table. {_UNSURE}",
    "all": _OWN_ROWS,
}
# The answer to "has this patient osteoporosis?", and the headers that plainly ask that.
_YES_OR_NO = ("no osteoporosis", "osteoporosis")
_ASKS_THAT = re.compile(
    r"((has|de?xa|who) )*osteoporo(sis|tic)( (by|on|de?xa|diagnosis|dx|status|y|yes|n|no|0|1))*"
)


@dataclass(frozen=True, eq=False)
class External:
    """A model's answers for the patients of a table whom it could score, one row for each."""

    model: Model
    outcome: Outcome
    labels: Labels
    patients: pd.DataFrame
    y: np.ndarray
    probabilities: np.ndarray
    guards: tuple[Guard, ...]
    overlap: Literal["none", "unknown", "all"]  # with the patients whom the model learned from

    @property
    def validation(self) -> Validation:
        scheme = _SCHEMES[self.overlap]
        return self._figures(self.probabilities, scheme, external=self.overlap == "none")

    def recalibrated(self, name: str) -> Model:
        """One slope and an offset for each class, fitted here. Its card has local figures."""
        if self.overlap == "all":
            raise InputError(f"{_OWN_ROWS} Recalibrate it on other patients.")
        if self.outcome.classes != self.model.classes:
            raise InputError(
                f'"{self.outcome.column}" does not tell normal bone from osteopenia. To '
                "recalibrate, give the bone status or the T-score."
            )
        check_size(self.outcome, self.y, "patients")
        model, card = self.model, self.model.card
        scores = Dataset(log_probabilities(self.probabilities), self.y, model.classes)
        held_out = cross_validate(_Platt(), scores, Protocol(folds=10)).probabilities[0]
        final = scores.fit(_Platt())
        predictor = Recalibrated(
            model.predictor.inputs, model.predictor, final.slope_, final.offsets_
        )
        scheme = "The recalibration was tested by stratified 10-fold cross-validation."
        local = self._figures(held_out, scheme, external=False)
        if self.overlap == "unknown":
            local = _no_better_than(card.validation, local)
        people = self._people
        ages, sexes = people["age"].dropna(), people["sex"].dropna().unique()
        # The local figures speak only for the ages and sexes that were seen locally.
        ranges = {"age": (np.floor(ages.min()), np.ceil(ages.max()))} if len(ages) else {}
        seen = tuple(CATALOGUE["sex"].levels[int(level)] for level in sorted(sexes))
        levels = {"sex": seen} if seen else {}
        card = replace(
            card,
            name=name,
            title=f"{card.title}, recalibrated",
            trained=date.today().isoformat(),
            method=f"{card.method} It was then recalibrated, with a slope of {final.slope_:.2f}.",
            data=f"{card.data} Recalibrated on {len(self.y):,} patients of the user's own.",
            labels=replace(self.labels, of_density=card.labels.of_density),
            validation=local,
            ranges=card.ranges | {k: v for k, v in ranges.items() if k in card.ranges},
            levels=card.levels | {k: v for k, v in levels.items() if k in card.levels},
            screening=referral(people, self.y, held_out, model.classes),
            tables=(_before_and_after(self.validation, local),),
        )
        card = marked(card, self.patients.get("id", ()))
        assert model.population is not None  # every model that reads tables has one
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # about inputs that nobody here has
            rows = model.screen(self.patients).rows
            background = synthetic_background(predictor, model.population, rows, model.required)
        model = msgspec.structs.replace(
            model, card=card, predictor=predictor, background=background
        )
        sample = self.patients.sample(min(_EXPLAINED, len(self.y)), random_state=0)
        return model.with_card(flows=Flows.of(model.explain(sample)))

    @property
    def _people(self) -> pd.DataFrame:
        variables = [CATALOGUE[name] for name in ("age", "weight_kg", *SUBGROUPS)]
        return encode(self.patients, variables).reset_index(drop=True)

    def _figures(self, probabilities: np.ndarray, scheme: str, *, external: bool) -> Validation:
        classes, people, rival = self.outcome.classes, self._people, None
        event = self.y == len(classes) - 1
        if min(event.sum(), (~event).sum()) >= FEWEST_IN_A_CLASS:
            numbers = self.model.screen(self.patients).numbers.reset_index(drop=True)
            known = numbers.combine_first(people)
            name, inputs, estimator = baseline(known, self.outcome, self.model.predictor.inputs)
            simple = Dataset(known[list(inputs)], event.astype(int), ("the rest", classes[-1]))
            rival = name, cross_validate(estimator, simple, Protocol()).probabilities
        slices = slices_by(subgroups(people), event, probabilities[:, -1])
        return summarise(
            self.y,
            probabilities,
            classes,
            scheme=scheme,
            external=external,
            baseline=rival,
            subgroups=slices,
        )


def validate_model(
    model: Model, table: pd.DataFrame, settings: Settings, *, new_patients: bool = False
) -> External:
    """Of the settings it reads `outcome`, `event`, `patient`, `labels` and `labels_note`.

    `new_patients` is the user's word that the model learned from none of them.
    """
    table = table.rename(columns=str).reset_index(drop=True)
    screened = model.screen(table)
    outcome = Outcome(column_named(table, settings.outcome, "--outcome"), model.classes)
    if outcome.column in model.predictor.inputs:
        raise InputError(f'"{outcome.column}" is an input of {model.name}, not its outcome.')
    outcome, y = _in_models_order(table, outcome, settings.event)
    guards = []
    if absent := [name for name, column in screened.numbers.items() if column.isna().all()]:
        guards.append(Guard("unusable", f"The table has no {listed(absent)}.", tuple(absent)))
    guards += dropped(y == UNKNOWN, "the outcome is unknown")
    if len(refused := np.flatnonzero(~screened.scorable & (y != UNKNOWN))):
        first = f"Patient row {refused[0] + 1}: {screened.notes[refused[0]]}"
        message = f"Left out {len(refused):,} of {len(y):,} rows that cannot be scored. {first}"
        guards.append(Guard("cells", message))

    rows = usable = np.flatnonzero(screened.scorable & (y != UNKNOWN))
    if len(rows):
        scored, numbers = table.iloc[rows].drop(columns=outcome.column), screened.numbers.iloc[rows]
        patient, keys = repeats.patients(scored, numbers, settings.patient)
        counted = repeats.one_row_each(patient, settings.seed)
        if len(counted) < len(rows):
            message = f"The {len(rows):,} rows are of {len(counted):,} patients; each counts once."
            guards.append(Guard("repeats", message, tuple(keys)))
        rows = rows[counted]
    counts = np.bincount(y[rows], minlength=len(outcome.classes))
    if min(counts[-1], counts[:-1].sum()) < 2:
        problem = f'Of {len(rows):,} patients scored, {counts[-1]:,} are "{outcome.event}".'
        causes = (guard.message for guard in guards)
        raise InputError(
            " ".join([problem, "A validation needs some with and some without.", *causes])
        )
    patients = table.iloc[rows]
    overlap: Literal["none", "unknown", "all"] = "none"
    assert model.population is not None  # every model that reads tables has one
    if len(rows) == model.card.validation.n and model.population.summarises(
        screened.numbers.iloc[usable], model.variables
    ):
        overlap = "all"
        guards.append(Guard("leak", _OWN_ROWS))
    elif not new_patients and (not is_shipped(model) or _from_nhanes(patients)):
        overlap = "unknown"
        advice = "If it learned from none, say so (--new-patients), and the test is external."
        guards.append(Guard("leak", f"{_UNSURE} {advice}"))
    probabilities = model.predictor.probabilities(screened.numbers.to_numpy()[rows])
    if outcome.classes != model.classes:
        probabilities = np.column_stack([1 - probabilities[:, -1], probabilities[:, -1]])
    labels = labels_of(patients, outcome, y[rows], settings)
    return External(
        model, outcome, labels, patients, y[rows], probabilities, tuple(guards), overlap
    )


def _from_nhanes(patients: pd.DataFrame) -> bool:
    """Whether `bonecore cohort` wrote some of them, from the cycles behind the shipped models."""
    years = tuple(f"{year}-" for year in FIRST_YEAR.values())
    return "cycle" in patients and patients["cycle"].astype(str).str.startswith(years).any()


def _in_models_order(
    table: pd.DataFrame, outcome: Outcome, event: str | None
) -> tuple[Outcome, np.ndarray]:
    """By name where the names are the model's; otherwise by order, the event last."""
    names = class_names(table, outcome.column).map(code_of, na_action="ignore")
    classes = tuple(map(code_of, outcome.classes))
    if event is None and names.dropna().isin(classes).all():
        return outcome, positions(names, classes)
    own, y = read_outcome(table, outcome.column, event)
    if outcome.classes == CLASSES and _tells_osteoporosis(own, said=event is not None):
        return replace(outcome, classes=_YES_OR_NO), y
    coded = own.classes in (("no", "yes"), ("0", "1", "2"))
    by_order = coded or outcome.classes == ("no", "yes") or (event and len(classes) == 2)
    if tuple(map(code_of, own.classes)) != classes and not (
        len(own.classes) == len(classes) and by_order
    ):
        could = outcome.classes == CLASSES and _tells_osteoporosis(own, said=True)
        raise InputError(
            f'"{outcome.column}" has the classes {", ".join(own.classes)}, and the model has '
            f"{', '.join(outcome.classes)}. Is it the right column?"
            + f' If "{own.event}" means osteoporosis, say so with --event "{own.event}".'
            * could
        )
    return outcome, y


def _tells_osteoporosis(own: Outcome, *, said: bool) -> bool:
    """Whether two classes are osteoporosis and the rest: plainly, or as the user has `said`."""
    names = words(" ".join((own.column, *own.classes)))
    if len(own.classes) != 2 or own.is_something_else or re.search("osteopa?en|low bone", names):
        return False
    asked = own.event == "yes" and _ASKS_THAT.fullmatch(words(own.column))
    return bool(said or asked or _ASKS_THAT.fullmatch(words(own.event)))


def _no_better_than(card: Validation, local: Validation) -> Validation:
    """Patients whom the model may know must not earn it a better card."""
    capped = {
        name: Interval(*map(min, astuple(auc), astuple(card.auc.get(name, auc)), strict=True))
        for name, auc in local.auc.items()
    }
    scheme = f"{local.scheme} {_UNSURE} So no AUC is put above that on its first card."
    return replace(local, auc=capped, scheme=scheme)


class _Platt(BaseEstimator):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.slope_, self.offsets_, _ = platt(X, y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.slope_ * X + self.offsets_, axis=1)


def _before_and_after(before: Validation, after: Validation) -> Table:
    return Table(
        "Recalibration",
        "On the local patients. The figures for afterwards are from held-out folds.",
        ("", "Expected / observed", "Slope", "Brier score"),
        tuple(
            (
                when,
                f"{v.expected_over_observed:.2f}",
                f"{v.calibration_slope:.2f}",
                f"{v.brier:.3f}",
            )
            for when, v in (("Before", before), ("After", after))
        ),
    )
