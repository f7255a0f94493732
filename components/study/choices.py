"""The form whose answers are a study's settings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd
import streamlit as st

from bonecore.bundles.card import Card
from bonecore.charts.chart import sentence
from bonecore.clinical.bone_status import CLASSES
from bonecore.cohorts.table_levels import code_of
from bonecore.errors import InputError
from bonecore.models.registry import IMPUTERS, KINDS, SAMPLERS
from bonecore.studies.cohort import Guard
from bonecore.studies.outcome import class_names, is_t_score, read_outcome
from bonecore.studies.settings import TABLE_LABELS, Settings
from components.page import input_errors
from components.study.source import column_label
from components.text import plain

# The core's messages name the command's options, and here those are fields.
_FIELDS = {
    "outcome": "Outcome",
    "event": "Class to predict",
    "labels": "Measured by",
    "protocol": "Protocol",
    "model": "Models",
    "inputs": "Inputs",
    "exclude": "Leave out",
    "keep": "Keep despite the guards",
    "patient": "Patient column",
    "without": "Rerun without",
    "folds": "Folds",
    "repeats": "Repeats",
    "seed": "Seed",
    "new-patients": "New patients",
}
_OPTION = re.compile(rf"(?<![\w-])--({'|'.join(_FIELDS)})\b")
_GUARD_ICONS = {
    "leak": "shield",
    "treatment": "medication",
    "repeats": "group",
    "size": "functions",
}
_MOST_CLASSES = 3


def choose_outcome(
    patients: pd.DataFrame, key: str, card: Card | None = None
) -> dict[str, Any] | None:
    """The settings that describe the outcome. `card` is that of a model to be validated."""
    usual, expected = (card.outcome, card.classes) if card else ("", ())
    columns = [name for name in patients if name != "id"]
    spellings = patients.nunique()
    likely = [c for c in columns if 2 <= spellings[c] <= _MOST_CLASSES or is_t_score(patients, c)]
    options = list(dict.fromkeys([*likely, *columns]))
    likeliest = (usual, "bone_status", "t_score") if expected in ((), CLASSES) else (usual,)
    first = next((name for name in likeliest if name in options), None)
    row = st.container(horizontal=True)
    column = row.selectbox(
        _FIELDS["outcome"],
        options,
        options.index(first) if first else None,
        column_label,
        placeholder="Two or three classes, or a T-score",
        **_kept(key, "outcome"),
    )
    if column is None:
        return None

    key, outcome, event = f"{key}.{column}", None, None
    with suppress(InputError):  # the plan says what is wrong
        classes = sorted(class_names(patients, column).dropna().unique())
        with suppress(InputError):
            outcome, _ = read_outcome(patients, column)
        plainly_the_models = set(map(code_of, classes)) <= set(map(code_of, expected))
        if outcome is None and 2 <= len(classes) <= _MOST_CLASSES and not plainly_the_models:
            event = row.selectbox(_FIELDS["event"], classes, None, **_kept(key, "event"))
            if event is None:
                return None
            outcome, _ = read_outcome(patients, column, event)
    found = {"outcome": column, "event": event}
    if (card and card.is_about_density) or (outcome and outcome.is_about_density):
        with row:
            found["labels"] = _measured_by(key)
    return found


def choose_settings(patients: pd.DataFrame, key: str) -> Settings | None:
    from bonecore.studies.presets import PRESETS

    outcome = choose_outcome(patients, key)
    others = [name for name in patients if not outcome or name != outcome["outcome"]]

    def columns(name: str, placeholder: str) -> tuple[str, ...]:
        shown: dict[str, Any] = {"format_func": column_label, "placeholder": placeholder} | _kept(
            key, name
        )
        return tuple(st.multiselect(_FIELDS[name], others, wrap=True, **shown))

    found: dict[str, Any] = {}
    left, right = st.columns(2)
    with left:
        found["inputs"] = columns("inputs", "Every usable column")
    with right:
        found["exclude"] = columns("exclude", "Nothing")
    found["protocol"] = st.selectbox(
        _FIELDS["protocol"], PRESETS, format_func=lambda p: PRESETS[p].title, **_kept(key, "preset")
    )
    preset, own = PRESETS[found["protocol"]], f"{key}.{found['protocol']}"
    st.caption(plain(preset.summary))
    kinds = tuple(
        st.multiselect(
            _FIELDS["model"],
            KINDS,
            preset.kinds,
            lambda kind: KINDS[kind].label,
            placeholder="The protocol's",
            wrap=True,
            **_kept(own, "kinds"),
        )
    )
    found["kinds"] = () if kinds == preset.kinds else kinds

    with st.expander("Folds, imputation, resampling and guards"):
        with st.container(horizontal=True):
            found["folds"] = _count("folds", 2, 20, preset.folds, own)
            found["repeats"] = _count("repeats", 1, 100, preset.repeats, own)
            found["seed"] = _count("seed", 0, 1_000_000_000, 0, key) or 0
        with st.container(horizontal=True):
            found["imputer"] = _one_of("Imputation", IMPUTERS, preset.imputer, own)
            found["sampler"] = _one_of("Resampling", SAMPLERS, preset.sampler, own)
        found["keep"] = columns("keep", "Nothing")
        found["patient"] = st.selectbox(
            _FIELDS["patient"],
            others,
            None,
            column_label,
            placeholder="Found automatically",
            help="A patient's rows stay in one fold.",
            **_kept(key, "patient"),
        )
        if preset.reruns_without:
            subgroup: dict[str, Any] = {"placeholder": "Such as smoker=yes"} | _kept(key, "without")
            found["without"] = st.text_input(_FIELDS["without"], **subgroup).strip() or None
        if outcome and "labels" not in outcome:  # "Group" can be bone status too
            found["labels"] = _measured_by(f"{key}.{outcome['outcome']}")
        found["labels_note"] = st.text_input(
            "How the outcome was measured, for the card",
            max_chars=300,
            placeholder="Sites, scanner, reference population",
            **_kept(key, "note"),
        ).strip()
    return Settings(**outcome, **found) if outcome else None


def show_guards(guards: tuple[Guard, ...]) -> None:
    lines = (
        f":material/{_GUARD_ICONS.get(guard.kind, 'info')}: {plain(in_fields(guard.message))}"
        for guard in guards
    )
    st.markdown("\n\n".join(lines))


@contextmanager
def settings_errors() -> Iterator[None]:
    """`input_errors`, in the form's words."""
    with input_errors():
        try:
            yield
        except InputError as error:
            raise InputError(in_fields(str(error))) from error


def in_fields(message: str) -> str:
    return _OPTION.sub(lambda option: f"“{_FIELDS[option[1]]}”", message)


def _kept(key: str, name: str) -> dict[str, Any]:
    return {"key": f"{key}.{name}", "persist_state": "session"}


def _measured_by(key: str) -> str | None:
    return st.selectbox(
        _FIELDS["labels"],
        TABLE_LABELS,
        None,
        lambda method: sentence(method.replace("-", " ")),
        placeholder="Not stated",
        help="A model of bone status counts in clinic only if its labels came from DXA.",
        **_kept(key, "labels"),
    )


def _count(name: str, low: int, high: int, usual: int, key: str) -> int | None:
    """None for the preset's own, which keeps the command that reproduces the study short."""
    chosen = st.number_input(_FIELDS[name], low, high, usual, **_kept(key, name))
    return None if chosen == usual else chosen


def _one_of(label: str, options: Mapping[str, str], usual: str, key: str) -> str | None:
    names = list(options)
    chosen = st.selectbox(
        label, names, names.index(usual), options.__getitem__, **_kept(key, label)
    )
    return None if chosen == usual else chosen
