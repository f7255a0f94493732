"""One user's folder of studies and saved bundles. Nothing is created until something is kept."""

import hashlib
import os
import secrets
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from platformdirs import user_data_path

from bonecore.bundles.model import Model
from bonecore.bundles.store import SUFFIX, read_bundle, save_model
from bonecore.errors import InputError
from bonecore.saving import disk_errors, write_whole
from bonecore.storage import pack, unpack
from bonecore.studies.queue import (
    Progress,
    Queue,
    Status,
    Task,
    create_job,
    jobs_in,
    private_folder,
)
from bonecore.studies.settings import Settings

if TYPE_CHECKING:
    from bonecore.studies.result import StudyResult

FORMAT_VERSION = 1
LONGEST_NAME = 80
_ABOUT, TABLE, RESULT = "about.zip", "table.zip", "result.zip"


@dataclass(frozen=True)
class Origin:
    """Where a study's table came from."""

    name: str
    answers: dict[str, str] = field(default_factory=dict)  # to the questions of its reading
    simulated: bool = False

    def command(self, settings: Settings) -> str:
        """The command line that gives a study's figures again, from the same file."""
        answers = (f"--answer={key}={value}" for key, value in self.answers.items())
        return f"{settings.command(self.name)} {shlex.join(answers)}".strip()


@dataclass(frozen=True)
class About:
    """It is stored: add fields only with defaults."""

    title: str
    started: datetime
    origin: Origin
    settings: Settings


@dataclass(frozen=True)
class _Column:
    name: str
    numbers: np.ndarray | None = None
    cells: list[str | float | bool | None] = field(default_factory=list)


@dataclass(frozen=True)
class Study:
    """A study's folder. Each method reads the disk, and raises `InputError` if it is damaged."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def finished(self) -> bool:
        return (self.folder / RESULT).exists()

    def about(self) -> About:
        return unpack(self._read(_ABOUT), About, version=FORMAT_VERSION, name="This study")

    def table(self) -> pd.DataFrame:
        """Every row and column that the study was given."""
        name = "This study's table"
        columns = unpack(self._read(TABLE), list[_Column], version=FORMAT_VERSION, name=name)
        return pd.DataFrame(
            {
                c.name: [np.nan if cell is None else cell for cell in c.cells]
                if c.numbers is None
                else c.numbers
                for c in columns
            }
        )

    def result(self) -> StudyResult:
        from bonecore.studies.result import read_result

        return read_result(self._read(RESULT), "This study's result")

    def _read(self, name: str) -> bytes:
        with disk_errors("This study could not be read"):
            return (self.folder / name).read_bytes()


@dataclass(frozen=True)
class Workspace:
    """Users share the root and its queue. Files go by random names, never by what was typed."""

    root: Path
    user: str = ""  # empty where there is no login

    @classmethod
    def of(cls, user: str = "") -> Workspace:
        root = os.environ.get("BONECORE_WORKSPACE") or user_data_path("BoneCore", appauthor=False)
        return cls(Path(root).expanduser().absolute(), user)

    @property
    def folder(self) -> Path:
        name = hashlib.sha256(self.user.encode()).hexdigest()[:32] if self.user else "local"
        return self.root / "users" / name

    @property
    def queue(self) -> Queue:
        return Queue(self.root / "queue")

    def studies(self) -> list[Study]:
        """The newest first. One that is damaged is listed too, so that it can be deleted."""
        return [Study(folder) for folder in jobs_in(self.folder / "studies")]

    def start(self, title: str, table: pd.DataFrame, settings: Settings, origin: Origin) -> Study:
        study = Study(self.folder / "studies" / new_id())
        self.begin(study.folder, study_files(title, table, settings, origin), run_stored)
        return study

    def begin(self, folder: Path, files: Mapping[str, bytes], task: Task) -> None:
        """Saved and queued, or else neither."""
        try:
            with disk_errors("The study could not be saved"):
                create_job(folder, files)
            self.queue.submit(folder, task)
        except InputError:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def restart(self, study: Study) -> None:
        self.queue.submit(study.folder, run_stored)

    def status(self, study: Study) -> Status:
        return Status("done", 1.0) if study.finished else self.queue.status(study.folder)

    def delete(self, study: Study) -> None:
        """With its table. Bundles that were saved from it stay."""
        self.queue.cancel(study.folder)
        if study.folder.exists():
            with disk_errors("The study could not be deleted"):
                shutil.rmtree(study.folder)

    def bundles(self) -> list[Path]:
        """The newest first."""
        return sorted(self.folder.glob(f"models/*{SUFFIX}"), reverse=True)

    def save(self, model: Model) -> Path:
        """Never over another bundle."""
        checked_name(model.name)
        path = self.folder / "models" / f"{new_id()}{SUFFIX}"
        with disk_errors("The model could not be saved"):
            private_folder(path.parent)
            save_model(model, path)
        return path

    def load(self, bundle: Path) -> Model:
        return read_bundle(self.read(bundle), bundle.name)

    def read(self, bundle: Path) -> bytes:
        with disk_errors(f"{bundle.name} could not be read"):
            return bundle.read_bytes()

    def delete_bundle(self, bundle: Path) -> None:
        with disk_errors("The model could not be deleted"):
            bundle.unlink(missing_ok=True)


def study_files(
    title: str, table: pd.DataFrame, settings: Settings, origin: Origin
) -> dict[str, bytes]:
    about = About(checked_name(title), datetime.now().astimezone(), origin, settings)
    contents = {_ABOUT: about, TABLE: stored_columns(table)}
    return {name: pack(content, version=FORMAT_VERSION) for name, content in contents.items()}


def run_stored(folder: Path, progress: Progress) -> None:
    """The queue's task for a study of a table."""
    from bonecore.studies.result import result_bytes
    from bonecore.studies.run import run_study

    study = Study(folder)
    result = run_study(study.table(), study.about().settings, progress)
    with disk_errors("The result could not be saved"):
        write_whole(folder / RESULT, result_bytes(result))


def stored_columns(table: pd.DataFrame) -> list[_Column]:
    return [
        _Column(str(name), column.to_numpy())
        if column.to_numpy().dtype != object
        else _Column(str(name), cells=column.astype(object).where(column.notna(), None).tolist())
        for name, column in table.items()
    ]


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(4)}"


def checked_name(name: str) -> str:
    if not name.strip():
        raise InputError("The name is empty. Type one that you will recognise later.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name has {len(name):,} characters, and {LONGEST_NAME} is the most.")
    return name
