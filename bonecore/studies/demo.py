"""A visitor's workspace: small studies and their models, in memory and nowhere else."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bonecore.bundles.model import Model
from bonecore.bundles.store import SUFFIX, bundle_bytes
from bonecore.errors import InputError
from bonecore.studies.queue import Status
from bonecore.studies.settings import Settings
from bonecore.studies.workspace import RESULT, Origin, Study, checked_name, new_id, study_files

if TYPE_CHECKING:
    from bonecore.studies.plan import Plan

MOST_ROWS, MOST_COLUMNS = 2000, 100
MOST_KEPT = 3  # studies in a tab, and as many models
_MOST_PLANNED_SECONDS, _MOST_SECONDS = 45, 180
_NEURAL = ("cnn-svm", "tabnet")  # they would load TensorFlow into the server
_ELSEWHERE = "BoneCore on your own computer has no such limit."

_worker = ThreadPoolExecutor(1, "demo-study")
_places = threading.BoundedSemaphore(5)  # for all visitors' studies, waiting or running


def check_table(table: pd.DataFrame) -> None:
    if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
        raise InputError(
            f"The demo studies up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns, and this table "
            f"has {len(table):,} and {table.shape[1]:,}. {_ELSEWHERE}"
        )


def check_plan(plan: Plan) -> None:
    if plan.seconds >= _MOST_PLANNED_SECONDS or any(arm.kind in _NEURAL for arm in plan.arms):
        raise InputError(
            "The demo runs studies of under a minute, without CNN-SVM or TabNet. Choose fewer "
            f"models, folds or repeats. {_ELSEWHERE}"
        )


@dataclass(frozen=True)
class _HeldStudy(Study):
    files: dict[str, bytes] = field(compare=False)

    @property
    def finished(self) -> bool:
        return RESULT in self.files

    def _read(self, name: str) -> bytes:
        return self.files[name]


class _Run:
    """It takes its turn on the one thread that all visitors share."""

    def __init__(self, study: _HeldStudy, plan: Plan) -> None:
        if not _places.acquire(blocking=False):
            raise InputError("The demo is busy with other visitors' studies. Try again shortly.")
        self.status, self.cancelled = Status("waiting"), False
        _worker.submit(self._work, study, plan)

    def _work(self, study: _HeldStudy, plan: Plan) -> None:
        from bonecore.studies.result import result_bytes
        from bonecore.studies.run import run_plan

        deadline = time.monotonic() + _MOST_SECONDS

        def progress(share: float, what: str) -> None:
            if self.cancelled or time.monotonic() > deadline:
                raise InputError(f"It took longer than the demo allows. {_ELSEWHERE}")
            self.status = Status("running", share, what)

        try:
            study.files[RESULT] = result_bytes(run_plan(plan, progress))
            self.status = Status("done", 1.0)
        except Exception as error:
            known = isinstance(error, InputError)
            self.status = Status("failed", note=str(error) if known else "It met a fault.")
        finally:
            _places.release()


class _Runs(dict[Path, _Run]):
    """What a page asks of a `Queue`."""

    def status(self, job: Path) -> Status:
        return Status("cancelled") if self[job].cancelled else self[job].status

    def cancel(self, job: Path) -> None:
        self[job].cancelled |= self[job].status.active


class DemoWorkspace:
    """It answers as a `Workspace` does. Its paths are only names, and are never opened."""

    def __init__(self) -> None:
        self.queue = _Runs()
        self._studies: dict[str, _HeldStudy] = {}
        self._models: dict[Path, Model] = {}

    def studies(self) -> list[Study]:
        return [*reversed(self._studies.values())]

    def start(self, title: str, table: pd.DataFrame, settings: Settings, origin: Origin) -> Study:
        _check_room(len(self._studies), "studies")
        check_table(table)
        study = _HeldStudy(Path(new_id()), study_files(title, table, settings, origin))
        self._run(study)
        self._studies[study.id] = study
        return study

    def restart(self, study: Study) -> None:
        self._run(self._studies[study.id])

    def status(self, study: Study) -> Status:
        return Status("done", 1.0) if study.finished else self.queue.status(study.folder)

    def delete(self, study: Study) -> None:
        self.queue.cancel(study.folder)
        del self.queue[study.folder], self._studies[study.id]

    def bundles(self) -> list[Path]:
        return [*reversed(self._models)]

    def save(self, model: Model) -> Path:
        checked_name(model.name)
        _check_room(len(self._models), "models")
        name = Path(f"{new_id()}{SUFFIX}")
        self._models[name] = model
        return name

    def load(self, bundle: Path) -> Model:
        return self._models[bundle]

    def read(self, bundle: Path) -> bytes:
        return bundle_bytes(self._models[bundle])

    def delete_bundle(self, bundle: Path) -> None:
        del self._models[bundle]

    def _run(self, study: _HeldStudy) -> None:
        from bonecore.studies.plan import plan_study

        plan = plan_study(study.table(), study.about().settings)
        check_plan(plan)
        self.queue[study.folder] = _Run(study, plan)


def _check_room(kept: int, what: str) -> None:
    if kept >= MOST_KEPT:
        raise InputError(f"The demo holds {MOST_KEPT} {what} in a tab. Delete one first.")
