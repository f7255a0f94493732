"""An image study's folder in a workspace, and the two jobs that the queue runs in it."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from bonecore.errors import InputError
from bonecore.imaging.films import check_zip_listing, list_films
from bonecore.saving import disk_errors, write_whole
from bonecore.storage import pack, unpack
from bonecore.studies.images.settings import Analysis, Intake
from bonecore.studies.images.survey import Survey, survey_films
from bonecore.studies.images.worklist import FEWEST_PAIRS, Worklist
from bonecore.studies.queue import Progress, jobs_in
from bonecore.studies.workspace import TABLE, Study, Workspace, checked_name, new_id, stored_columns

if TYPE_CHECKING:
    from bonecore.studies.images.result import ImageResult

FORMAT_VERSION = 1
_SETUP, _SURVEY, _ANALYSIS, _RESULT = "setup.zip", "survey.zip", "analysis.zip", "models.zip"
_ROIS, _SECOND, _UPLOAD = "rois.csv", "second.csv", "films.zip"


@dataclass(frozen=True)
class Setup:
    title: str
    started: datetime
    source: str | None  # a folder or a zip, which stays where it is; None for phantoms
    intake: Intake


@dataclass(frozen=True)
class ImageStudy:
    """Each method reads the disk, and raises `InputError` if the folder is damaged."""

    folder: Path

    @classmethod
    def all_in(cls, workspace: Workspace) -> list[Self]:
        """The newest first."""
        return [cls(path) for path in jobs_in(workspace.folder / "images")]

    @classmethod
    def start(
        cls,
        workspace: Workspace,
        title: str,
        films: Path | bytes | None,
        table: pd.DataFrame,
        intake: Intake,
    ) -> Self:
        """`films` is a folder or zip, an uploaded zip, or None for the table's phantoms."""
        study = cls(workspace.folder / "images" / new_id())
        source = study.folder / _UPLOAD if isinstance(films, bytes) else films
        started = datetime.now().astimezone()
        setup = Setup(
            checked_name(title), started, str(source.absolute()) if source else None, intake
        )
        contents = {TABLE: stored_columns(table), _SETUP: setup}
        files = {name: pack(content, version=FORMAT_VERSION) for name, content in contents.items()}
        if isinstance(films, bytes):
            check_zip_listing(films)
            files[_UPLOAD] = films
        workspace.begin(study.folder, files, survey_stored)
        return study

    @property
    def surveyed(self) -> bool:
        return (self.folder / _SURVEY).exists()

    @property
    def finished(self) -> bool:
        return (self.folder / _RESULT).exists()

    @property
    def finished_at(self) -> int:
        """It changes with each run's result."""
        with disk_errors("This study could not be read"):
            return (self.folder / _RESULT).stat().st_mtime_ns

    def setup(self) -> Setup:
        setup = self._load(_SETUP, Setup)
        return replace(setup, source=setup.source and self._moved(setup.source))

    def survey(self) -> Survey:
        survey = self._load(_SURVEY, Survey)
        films = (replace(film, file=self._moved(film.file)) for film in survey.films)
        return replace(survey, films=tuple(films))

    def analysis(self) -> Analysis | None:
        """That of the last run."""
        return self._load(_ANALYSIS, Analysis) if (self.folder / _ANALYSIS).exists() else None

    def result(self) -> ImageResult:
        from bonecore.studies.images.result import ImageResult

        return self._load(_RESULT, ImageResult)

    def worklist(self, survey: Survey, *, second: bool = False) -> Worklist:
        path = self.folder / (_SECOND if second else _ROIS)
        try:
            return Worklist.read(survey.films, path) if path.exists() else Worklist(survey.films)
        except InputError as error:
            raise InputError(f"This study's ROI list is damaged, or too new. {error}") from error

    def second_reading(self, survey: Survey) -> Worklist | None:
        """None while it is too short for an ICC, so that a list barely begun blocks no run."""
        worklist = self.worklist(survey, second=True)
        placed = sum(roi.center is not None for roi in worklist.entries.values())
        return worklist if placed >= FEWEST_PAIRS else None

    def keep(self, worklist: Worklist, *, second: bool = False) -> None:
        path = self.folder / (_SECOND if second else _ROIS)
        with disk_errors("The ROI list could not be saved"):
            if worklist.entries:
                write_whole(path, worklist.file())
            else:
                path.unlink(missing_ok=True)

    def survey_again(self, workspace: Workspace) -> None:
        workspace.queue.submit(self.folder, survey_stored)

    def run(self, workspace: Workspace, analysis: Analysis) -> None:
        """An earlier result stays until this run has one."""
        self._store(_ANALYSIS, analysis)
        workspace.queue.submit(self.folder, run_stored)

    def delete(self, workspace: Workspace) -> None:
        """Films in a folder of the user's stay where they are."""
        workspace.delete(Study(self.folder))

    def _moved(self, path: str) -> str:
        """Films kept in the study's folder move with it, as when a backup is restored elsewhere."""
        _, within, rest = path.partition(self.folder.name)
        return f"{self.folder}{rest}" if within else path

    def _store(self, name: str, content: object) -> None:
        with disk_errors("The study could not be saved"):
            write_whole(self.folder / name, pack(content, version=FORMAT_VERSION))

    def _load[T](self, name: str, kind: type[T]) -> T:
        with disk_errors("This study could not be read"):
            data = (self.folder / name).read_bytes()
        return unpack(data, kind, version=FORMAT_VERSION, name="This study")


def survey_stored(folder: Path, progress: Progress) -> None:
    study = ImageStudy(folder)
    setup, table = study.setup(), Study(folder).table()
    source = Path(setup.source or folder / "phantoms")
    if setup.source is None:
        from bonecore.cohorts.phantoms import write_phantoms

        write_phantoms(source, len(table), progress=progress)
    study._store(_SURVEY, survey_films(source, list_films([source]), table, setup.intake, progress))


def run_stored(folder: Path, progress: Progress) -> None:
    from bonecore.studies.images.run import run_image_study

    study = ImageStudy(folder)
    survey, analysis = study.survey(), study.analysis() or Analysis()
    second = study.second_reading(survey)
    study._store(
        _RESULT, run_image_study(survey, study.worklist(survey), second, analysis, progress)
    )
