"""What a researcher chooses for an image study. These are stored: add fields only with defaults."""

import shlex
from dataclasses import dataclass, fields
from typing import Literal

from bonecore.errors import InputError
from bonecore.imaging.radiograph import checked_spacing
from bonecore.models.registry import kind_named
from bonecore.studies.settings import Settings

USUAL_INPUTS = ("age", "sex", "weight_kg")
_RESAMPLED_MM = (0.08, 0.5)


@dataclass(frozen=True)
class Intake:
    """How the films and the sheet are read."""

    outcome: str | None = None  # by default the T-score, or else the bone status
    view: Literal["lateral", "frontal"] | None = None  # by default the commoner
    spacing: float | None = None  # mm a pixel, for the files that have no scale

    def __post_init__(self) -> None:
        if self.spacing is not None:
            checked_spacing(self.spacing)


@dataclass(frozen=True)
class Analysis:
    labels: Literal["DXA", "ultrasound", "other"] | None = None
    labels_note: str = ""
    inputs: tuple[str, ...] = ()  # of the clinical stream; by default, the usual ones
    clinical: str = "logistic"  # that stream's kind
    resample: float | None = None  # mm a pixel
    least_icc: float | None = None  # features that are less repeatable are left out
    dtct: bool = False
    folds: int = 10
    repeats: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        self.for_table()  # which checks the folds, the repeats and the seed
        if not kind_named(self.clinical).exports:
            raise InputError(f"--clinical: {self.clinical} cannot be saved. Choose another kind.")
        low, high = _RESAMPLED_MM
        if self.resample is not None and not low <= self.resample <= high:
            raise InputError(f"--resample: {self.resample:g} mm is outside {low:g}-{high:g} mm.")
        if self.least_icc is not None and not 0 < self.least_icc < 1:
            raise InputError(f"--least-icc: {self.least_icc:g} is not between 0 and 1.")

    def for_table(self, inputs: tuple[str, ...] = ()) -> Settings:
        return Settings(
            "bone_status",
            inputs=inputs,
            patient="id",
            protocol="patellar",
            folds=self.folds,
            repeats=self.repeats,
            labels=self.labels,
            labels_note=self.labels_note,
            seed=self.seed,
        )


def command(intake: Intake, analysis: Analysis, *, second_reader: bool) -> str:
    """The command line that runs the study again."""
    words = ["bonecore", "study", "FILMS", "SHEET", "--rois=rois.csv"]
    words += ["--second-reader=second.csv"] * second_reader
    for settings in (intake, analysis):
        for field in fields(settings):
            value, option = getattr(settings, field.name), f"--{field.name.replace('_', '-')}"
            if value != field.default:
                text = ",".join(value) if isinstance(value, tuple) else value
                words.append(option if value is True else f"{option}={text}")
    return shlex.join([*words, "-o", "model.bonecore"])
