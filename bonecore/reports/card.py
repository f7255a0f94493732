"""A card's figures as tables of finished text, for the page and the command alike."""

import textwrap
from collections.abc import Iterable
from typing import Any

import msgspec

from bonecore.assessment.evidence import card_evidence
from bonecore.bundles.card import Card, Table
from bonecore.bundles.model import Model
from bonecore.validation.results import Slice, Validation


def overview(models: Iterable[Model]) -> Table:
    rows = []
    for model in models:
        figures = model.card.validation
        auc = figures.auc.get(figures.last_class)
        grade = card_evidence(model.card).grade
        rows.append((model.name, grade, f"{auc}" if auc else "", model.card.title))
    return Table("", "", ("Model", "Evidence", "AUC, last class", "What it is"), tuple(rows))


def facts(model: Model) -> dict[str, str]:
    card = model.card
    inputs = [
        f"{variable.label} (required)" if variable.name in model.required else variable.label
        for variable in model.variables
    ]
    ages = card.ranges.get("age")
    entries = {
        "Intended use": card.intended_use,
        "Learned from": card.data,
        "Labels": card.labels.description,
        "Radiograph view": card.view or "",
        "Ages": f"{ages[0]:g} to {ages[1]:g}" if ages else "",
        "Inputs": "; ".join(inputs),
        "Method": card.method,
        "Version": f"Trained on {card.trained}",
    }
    return {name: text for name, text in entries.items() if text}


def performance(validation: Validation) -> Table:
    last, rival = validation.last_class, validation.baseline
    aucs = {f"AUC, {name} against the rest": auc for name, auc in validation.auc.items()}
    if len(validation.counts) == 2 and aucs:  # the first class's only mirrors the last's
        aucs = {"AUC": validation.auc[last]}
    figures = [
        *((name, auc, ".3f") for name, auc in aucs.items()),
        ("Specificity at 90% sensitivity", validation.specificity_at_90, ".0%"),
        ("Calibration slope (ideally 1)", validation.calibration_slope, ".2f"),
        ("Expected over observed (ideally 1)", validation.expected_over_observed, ".2f"),
        ("Brier score (lower is better)", validation.brier, ".3f"),
    ]
    if rival:
        figures += [
            (f"Baseline, {rival.name}: AUC", rival.auc, ".3f"),
            ("Baseline's specificity at 90% sensitivity", rival.specificity_at_90, ".0%"),
            ("Gain in AUC over the baseline, paired", rival.gain, "+.3f"),
        ]
    counts = ", ".join(f"{count:,} {name}" for name, count in validation.counts.items())
    return Table(
        "Performance",
        f"{validation.scheme} {validation.n:,} people: {counts}. Figures are for {last} unless "
        "they say otherwise, with 95% intervals.",
        ("Figure", "Value"),
        tuple((name, format(value, spec)) for name, value, spec in figures if value is not None),
    )


def subgroups(validation: Validation) -> Table:
    return Table(
        "By subgroup",
        f"The same held-out predictions of {validation.last_class}. Expected over observed above 1 "
        "means that risk is overestimated there.",
        Slice.COLUMNS,
        tuple(found.cells() for found in validation.subgroups),
    )


def detail_tables(card: Card) -> list[Table]:
    tables = [*card.tables, subgroups(card.validation), _referral(card)]
    return [table for table in tables if table and table.rows]


def card_data(model: Model) -> dict[str, Any]:
    """The card for JSON, with the inputs and the evidence grade."""
    found = card_evidence(model.card)
    return msgspec.to_builtins(model.card) | {
        "inputs": model.predictor.inputs,
        "required": model.required,
        "evidence": {"grade": found.grade, "reasons": found.reasons},
    }


def card_text(model: Model) -> str:
    card = model.card
    paragraphs = [
        f"{card.name}: {card.title}",
        card_evidence(card).summary,
        *(f"{name}: {text}" for name, text in facts(model).items()),
        *(f"Limit: {limit}" for limit in card.limits),
    ]
    tables = (table_text(table) for table in (performance(card.validation), *detail_tables(card)))
    return "\n\n".join([*(textwrap.fill(text, 100) for text in paragraphs), *tables]) + "\n"


def table_text(table: Table) -> str:
    rows = (table.columns, *table.rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
    return "\n".join(filter(None, [table.title.upper(), textwrap.fill(table.note, 100), *lines]))


def _referral(card: Card) -> Table | None:
    if card.screening is None:
        return None
    limits = " and ".join(f"{risk:.1%} ({sex})" for sex, risk in card.screening.thresholds.items())
    rows = tuple(
        (
            band.label.capitalize(),
            f"{band.n:,}",
            f"{band.events:,}",
            *("too few" if x is None else f"{x:.0%}" for x in (band.sensitivity, band.specificity)),
        )
        for band in card.screening.bands
    )
    return Table(
        "Referral for DXA",
        f"DXA is advised from a risk of {limits}, which catches 90% of each sex's cases. The "
        "figures are for held-out people, with thresholds set on the training folds.",
        ("Group", "People", "Cases", "Sensitivity", "Specificity"),
        rows,
    )
