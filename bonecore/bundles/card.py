"""A model's card. It is stored in bundles: add fields only with defaults."""

from dataclasses import dataclass, field
from typing import Literal

from bonecore.clinical.bone_status import names_density
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.explain.flows import Flows
from bonecore.validation.results import Interval, Screening, Validation

# The titles of the tables that a page looks for.
IMPORTANCE, ODDS_RATIOS, AGAINST_FRAX = "Comprehensive importance", "Odds ratios", "Against FRAX"


@dataclass(frozen=True)
class Labels:
    """How the outcome was measured."""

    method: Literal["DXA", "ultrasound", "other"]
    description: str  # for T-scores, with the reference population
    of_density: bool = False  # they may be bone status, whatever they are called


@dataclass(frozen=True)
class Table:
    """Figures that are particular to one model, worded by the run that computed them."""

    title: str
    note: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Scale:
    """The pixel spacings of the films that a texture model learned from."""

    finest_mm: float
    coarsest_mm: float
    resampled_mm: float | None = None  # every film is brought to this before it is measured


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    title: str
    trained: str  # an ISO date, which serves as the model's version
    intended_use: str
    method: str
    data: str  # who was studied, with credit to the publisher
    labels: Labels
    classes: tuple[str, ...]
    validation: Validation
    limits: tuple[str, ...]
    # The training population: each number's range, and the levels seen of each category.
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    view: Literal["lateral", "frontal"] | None = None  # for a model that reads radiographs
    scale: Scale | None = None
    gain_over_clinical: Interval | None = None  # in AUC, paired, when the image is added
    screening: Screening | None = None
    flows: Flows | None = None
    tables: tuple[Table, ...] = ()
    outcome: str = ""  # the column that held the classes, for a model from a user's table
    simulated: bool = False  # fitted or recalibrated on simulated patients

    @property
    def is_about_density(self) -> bool:
        return self.labels.of_density or names_density(self.outcome, *self.classes)

    def table(self, title: str) -> Table | None:
        return next((table for table in self.tables if table.title == title), None)


def class_names(card: Card) -> dict[str, str]:
    """A bare "yes" or "2" takes the name of the column that it came from."""
    known = CATALOGUE.get(card.outcome)
    column = known.label if known else card.outcome
    if column and card.classes == ("no", "yes"):
        return {"no": f"no {column}", "yes": column}
    return {name: f"{column} {name}".strip() if name.isdigit() else name for name in card.classes}
