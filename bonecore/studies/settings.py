"""What a researcher chooses. With the table, it reproduces a study exactly."""

import shlex
from dataclasses import dataclass, fields
from typing import Literal

from bonecore.errors import InputError
from bonecore.models.registry import IMPUTERS, SAMPLERS, kind_named

LABEL_METHODS = ("DXA", "ultrasound", "other")
NOT_BONE_STATUS = "not-bone-status"
TABLE_LABELS = (*LABEL_METHODS, NOT_BONE_STATUS)
_LIMITS = {"folds": (2, 20), "repeats": (1, 100), "seed": (0, 1_000_000_000)}
_OPTIONS = {"kinds": "model", "labels_note": "labels-note"}  # where the command's name differs


@dataclass(frozen=True)
class Settings:
    """Columns go by their header or their catalogue name. What is left empty is the preset's."""

    outcome: str
    event: str | None = None  # the class to predict, where the classes do not make it plain
    inputs: tuple[str, ...] = ()  # empty for every usable column
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # inputs that a guard would leave out
    patient: str | None = None  # the column that tells patients apart; found if not named
    kinds: tuple[str, ...] = ()
    protocol: str = "default"
    folds: int | None = None
    repeats: int | None = None
    imputer: str | None = None
    sampler: str | None = None
    without: str | None = None  # COLUMN=VALUE: a subgroup that the patellar preset reruns without
    # How bone status was measured, or that the outcome is something else.
    labels: Literal["DXA", "ultrasound", "other", "not-bone-status"] | None = None
    labels_note: str = ""  # the sites, scanner and reference population, for the card
    seed: int = 0

    def __post_init__(self) -> None:
        for kind in self.kinds:
            kind_named(kind)
        choices = {"imputer": IMPUTERS, "sampler": SAMPLERS, "labels": TABLE_LABELS}
        for name, known in choices.items():
            if (value := getattr(self, name)) not in (None, *known):
                raise InputError(f'--{name}: "{value}" is not one of: {", ".join(known)}.')
        for name, (low, high) in _LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"--{name}: {value} is outside {low} to {high:,}.")
        if self.without and "=" not in self.without:
            raise InputError(
                f'--without: "{self.without}" is not COLUMN=VALUE, such as smoker=yes.'
            )

    def command(self, table: str = "TABLE") -> str:
        """The command line that runs this study."""
        words = ["bonecore", "train", table]
        for field in fields(self):
            value = getattr(self, field.name)
            if value != field.default or field.name == "seed":
                text = ",".join(value) if isinstance(value, tuple) else value
                words.append(f"--{_OPTIONS.get(field.name, field.name)}={text}")
        return shlex.join([*words, "-o", "model.bonecore"])
