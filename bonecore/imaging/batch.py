"""The patellar features of many films at once. A bad film costs only its own row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from bonecore.cluster import is_remote, spread
from bonecore.errors import InputError
from bonecore.imaging.checks import check_roi
from bonecore.imaging.export import image_nrrd, mask_nrrd
from bonecore.imaging.films import Film
from bonecore.imaging.finder import Finding, find_knee
from bonecore.imaging.radiograph import Point, Spacing
from bonecore.imaging.radiomics import patellar_radiomics
from bonecore.imaging.roi import required_spacing
from bonecore.saving import write_whole

_WORTH_PROCESSES = 100  # films; for fewer, starting the workers takes longer than it saves


@dataclass(frozen=True)
class Request:
    film: Film
    center: Point | None = None  # None has the ROI placed automatically
    spacing_mm: float | tuple[float, float] | None = None
    export_as: Path | None = None  # gains "-image.nrrd" and "-mask.nrrd"


@dataclass(frozen=True)
class Measurement:
    """Without features, `note` says why; with them, it holds any doubts about the ROI."""

    name: str
    note: str
    center: Point | None = None
    spacing_mm: Spacing | None = None
    features: dict[str, float] = field(default_factory=dict)


def measure_films(
    requests: Sequence[Request], *, engine: str = "bonecore", jobs: int = 1
) -> Iterator[Measurement]:
    """One measurement for each request, in order, each as soon as it is ready."""
    prefer = "processes" if len(requests) >= _WORTH_PROCESSES else "threads"
    calls = (
        (portable(r.film), r.center, r.spacing_mm, engine, bool(r.export_as)) for r in requests
    )
    with threadpool_limits(1, "blas"):  # the cores are better spent on whole films
        results = spread(_measure, calls, n_jobs=min(jobs, len(requests)), prefer=prefer)
        for request, (measurement, exports) in zip(requests, results, strict=True):
            for part, data in exports.items():
                write_whole(Path(f"{request.export_as}-{part}.nrrd"), data)
            yield replace(measurement, name=request.film.name)


def portable(film: Film) -> Film:
    """For a cluster, whose workers need not see our files: the film's bytes, without its path."""
    if not is_remote():
        return film
    try:
        return Film("", film.contents())
    except InputError as error:
        return Film("", b"", problem=str(error))


def _measure(
    film: Film,
    given: Point | None,
    spacing_mm: float | tuple[float, float] | None,
    engine: str,
    export: bool,
) -> tuple[Measurement, dict[str, bytes]]:
    name = film.name
    try:
        stored = film.read()
        image = stored if spacing_mm is None else stored.calibrated(spacing_mm)
        spacing = required_spacing(image)
        finding = find_knee(image)  # with a given centre too: who chose it must not change a value
        if finding.inverted:
            image = image.inverted()
        center = given or _proposed(finding)
        features = patellar_radiomics(image, center, engine=engine)
        problems = check_roi(image, center, finding)
    except InputError as error:
        return Measurement(name, str(error)), {}
    except MemoryError:
        return Measurement(name, "There was not enough memory for this film. Use fewer jobs."), {}
    exports = {"image": image_nrrd(image), "mask": mask_nrrd(image, center)} if export else {}
    own = stored.spacing_mm or spacing
    replaced = not np.allclose(own, spacing, rtol=0.01)
    remarks = {
        "This is the phantom, a simulated film.": image.simulated,
        "The automatic ROI is uncertain: check it.": not (given or finding.sure),
        "This is a frontal film, so the patella overlaps the femur.": finding.view == "frontal",
        "The image is a negative, and was inverted.": finding.inverted,
        f"The given scale replaced the file's own, {own.text}.": replaced,
    }
    notes = [remark for remark, applies in remarks.items() if applies]
    notes += [problem.message for problem in problems]
    return Measurement(name, " ".join(notes), center, spacing, features), exports


def _proposed(finding: Finding) -> Point:
    if finding.roi is None:
        missing = "knee" if finding.view == "other" else "whole patella"
        raise InputError(
            f"No {missing} was found on this image. If there is one, give the ROI's centre."
        )
    # Whole pixels, so that the centre written in a table gives exactly this ROI again.
    return Point(round(finding.roi.x), round(finding.roi.y))
