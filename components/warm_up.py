"""What a server process does once, in its idle moments, so that no first click has to."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from threading import Condition, Thread, get_ident

from threadpoolctl import threadpool_limits

_turn = Condition()
_running_pages: set[int] = set()


@cache
def use_one_blas_thread() -> None:
    """Tabs already run side by side, and idle BLAS threads spin on the cores that they need."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the copies that are yet to be loaded
    threadpool_limits(1, "blas")


@cache
def warm_up() -> None:
    Thread(target=_take_steps, name="warm-up", daemon=True).start()


@contextmanager
def warm_up_paused() -> Iterator[None]:
    """Around a page's run. Two threads that import one library can each see it half made."""
    _running_pages.add(get_ident())
    try:
        with _turn:  # the step in hand ends first
            pass
        yield
    finally:
        with _turn:
            _running_pages.discard(get_ident())
            _turn.notify()


def _take_steps() -> None:
    for step in steps():
        # Whatever fails here fails again on the page that needs it, which can say so.
        with _turn, suppress(Exception):
            _turn.wait_for(lambda: not _running_pages)
            step()


def steps() -> list[Callable[[], object]]:
    """The likeliest need first, in short steps, since a click can wait for one.

    Never TensorFlow: it costs 600 MB, and only training needs it.
    """
    return [
        *_imports("pandas", "components.patient.details", "components.patient.toolbar"),
        _assess_a_patient,
        *_imports("scipy.special", "cv2", "pydicom", "components.radiograph.results"),
        _load_every_model,
        _read_a_film,
        *_imports("components.clinic_list", "components.fracture", "scipy.optimize", "scipy.stats"),
        *_imports("sklearn", "bonecore.explain.lime", "components.cohort.explorer"),
        *_imports("bonecore.studies.plan", "components.study.results", "components.study.new"),
        *_imports("bonecore.reports.cohort.table_one", "bonecore.studies.external"),
        _typeset_a_report,
        *_imports("catboost", "xgboost", "bonecore.cohorts.fhir", "components.image_study.view"),
    ]


def _imports(*names: str) -> list[Callable[[], object]]:
    return [partial(import_module, name) for name in names]


def _assess_a_patient() -> None:
    from bonecore.assessment.assess import assess
    from bonecore.assessment.examples import FRACTURE_EXAMPLE
    from bonecore.charts.explanation import waterfall

    waterfall(assess(FRACTURE_EXAMPLE).explanations[0], "").to_json()


def _load_every_model() -> None:
    from bonecore.bundles.store import load_model, shipped_names

    for name in shipped_names():
        load_model(name)


def _read_a_film() -> None:
    import numpy as np

    from bonecore.imaging.finder import find_knee
    from bonecore.imaging.radiograph import Radiograph
    from bonecore.imaging.radiomics import patellar_radiomics

    noise = Radiograph(np.random.default_rng(0).integers(256, size=(128, 128), dtype=np.uint8))
    find_knee(noise)
    patellar_radiomics(noise.calibrated(0.3), (64, 64))


def _typeset_a_report() -> None:
    from bonecore.assessment.assess import assess
    from bonecore.assessment.examples import FRACTURE_EXAMPLE
    from bonecore.reports.patient_pdf import patient_pdf

    patient_pdf(assess(FRACTURE_EXAMPLE))
