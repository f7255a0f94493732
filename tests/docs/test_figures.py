"""The manual's tables come from the cards and the catalogue. Run this module to rewrite them."""

import re

import numpy as np
import pytest

from bonecore import load_model
from bonecore.assessment.evidence import card_evidence
from bonecore.bundles.card import AGAINST_FRAX
from bonecore.bundles.store import shipped_names
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.cohorts.table_headers import BIRTH_DATE, ID, VISIT_DATE, units_of
from bonecore.validation.results import Slice
from tests.docs.manual import ROOT, read

PAGES = ["docs/evidence.md", "docs/reference/tables.md", "docs/reference/fhir.md"]
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
# The third cell of a row that begins with a model and its paper's figure.
OUR_FIGURE = re.compile(r"^(\| `([a-z-]+)` \| (?:AUC|Accuracy)[^|]*\|)[^|]*", re.MULTILINE)


def markdown(header, *rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def card_table(name, title):
    return next(table for table in load_model(name).card.tables if table.title.startswith(title))


def copied(name, title):
    table = card_table(name, title)
    return markdown(table.columns, *table.rows)


def models():
    def row(card):
        figures, baseline = card.validation, card.validation.baseline
        return (
            f"`{card.name}`",
            card.title,
            f"{figures.n:,} ({figures.events:,})",
            f"{figures.auc[figures.last_class]}",
            f"{baseline.name} {baseline.auc.value:.2f}",
            f"{figures.calibration_slope:.2f}",
            "validated" if card_evidence(card).validated else "exploratory",
        )

    header = ("Model", "Gives", "People (cases)", "AUC", "Baseline's", "Slope", "Evidence")
    return markdown(header, *(row(load_model(name).card) for name in shipped_names()))


def subgroups():
    shown = {"age, sex and weight", "female", "male", "40-49", "75 or more", "black", "yes"}
    slices = load_model("bone-status").card.validation.subgroups
    return markdown(Slice.COLUMNS, *(part.cells() for part in slices if part.level in shown))


def referral():
    screening = load_model("bone-status").card.screening
    rows = []
    for sex, threshold in screening.thresholds.items():
        bands = [band for band in screening.bands if band.sex == sex]
        figures = (f"{band.sensitivity:.0%} / {band.specificity:.0%}" for band in bands)
        rows.append((f"{sex.capitalize()}, from {threshold:.1%}", *figures))
    ages = (band.label.partition(" aged ")[2] for band in bands)
    return markdown(("Sensitivity / specificity at age", *ages), *rows)


def values(variable):
    if variable.kind != "number":
        return ", ".join(variable.levels) or "yes, no"
    span = "{:g} to {:g}".format(*variable.plausible) if variable.plausible else ""
    others = [unit.name for unit in units_of(variable)[1:]]
    return f"{span} {variable.unit}".strip() + (f" (or {', '.join(others)})" if others else "")


def columns():
    return markdown(
        ("Column", "Meaning", "Values", "Other headers"),
        *(
            (f"`{v.name}`", f"{v.label}. {v.help}".strip(), values(v), ", ".join(v.synonyms))
            for v in (ID, BIRTH_DATE, VISIT_DATE, *CATALOGUE.values())
        ),
    )


def loinc():
    coded = ((v.label, ", ".join(v.loinc)) for v in CATALOGUE.values() if v.loinc)
    return markdown(("Variable", "LOINC"), *coded)


TABLES = {
    "models": models,
    "subgroups": subgroups,
    "referral": referral,
    "frax": lambda: copied("vertebral-fracture", AGAINST_FRAX),
    "imaging": lambda: copied("vertebral-fracture", "Imaging from"),
    "columns": columns,
    "loinc": loinc,
}


def auc(name):
    figures = load_model(name).card.validation
    return f"AUC {figures.auc[figures.last_class].value:.2f}"


def accuracy(name):
    figures = load_model(name).card.validation
    confusion = np.array(figures.confusion)
    right, commonest = confusion.trace() / confusion.sum(), max(figures.counts.values()) / figures.n
    return f"Accuracy {right:.0%} (commonest class {commonest:.0%})"


def pairs(name):
    aucs = [row[2].split()[0] for row in card_table(name, "Pairwise AUCs").rows]
    return f"AUCs {', '.join(aucs)} among people with RA"


def leakage(name):
    leaking, honest, baseline = (row[-1] for row in card_table(name, "With and without T-").rows)
    return f"Accuracy {leaking} with them, {honest} without; age and sex {baseline}"


LIKE_THE_PAPERS = {
    "patella-radiomics": auc,
    "bone-status-cnn-svm": pairs,
    "knee-dtct": accuracy,
    "knee-som-gnn": leakage,
    "vertebral-fracture-xgboost-svm": accuracy,
    "hip-or-knee": lambda name: f"{accuracy(name)}, {auc(name)}",
}


def refreshed(page):
    text = GENERATED.sub(lambda table: table[1] + TABLES[table[2]](), read(page))
    return OUR_FIGURE.sub(lambda row: f"{row[1]} {LIKE_THE_PAPERS[row[2]](row[2])} ", text)


@pytest.mark.parametrize("page", PAGES)
def test_the_tables_follow_the_cards_and_the_catalogue(page):
    assert read(page) == refreshed(page), "run: python -m tests.docs.test_figures"


def test_every_table_and_paper_has_its_place():
    text = "".join(map(read, PAGES))
    assert {name for _, name in GENERATED.findall(text)} == set(TABLES)
    assert {name for _, name in OUR_FIGURE.findall(text)} == set(LIKE_THE_PAPERS)


def test_the_headline_figures_are_those_on_the_cards():
    readme, default = read("README.md"), load_model("bone-status").card.validation
    ours, rival = default.auc["osteoporosis"].value, default.baseline.auc.value
    assert f"AUC of {ours:.2f}, against {rival:.2f}" in readme
    assert f"in {default.n:,} US adults" in readme
    assert f"it reaches {default.subgroups[0].auc.value:.2f}" in readme
    assert f"({auc('vertebral-fracture')})" in readme


if __name__ == "__main__":
    for page in PAGES:
        (ROOT / page).write_text(refreshed(page), "utf-8")
