"""The current patient's films, and the one that is open. They go when the patient does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bonecore.assessment.identity import case_of, doubts, only_from_header
from bonecore.imaging.checks import Problem, check_roi
from bonecore.imaging.films import Film
from bonecore.imaging.finder import View, find_knee
from bonecore.imaging.radiograph import Point, Radiograph
from bonecore.imaging.radiomics import patellar_radiomics
from components import state
from components.viewer import Viewer


class OpenFilm:
    """A film in the viewer, with what has been worked out from it so far."""

    def __init__(self, image: Radiograph, name: str) -> None:
        self.name = name
        self.finding = find_knee(image)
        self.viewer = Viewer(
            image.inverted() if self.finding.inverted else image, self.finding.knee_box
        )
        self.dismissed: set[str] = set()  # doubts about whose it is, which the user has answered
        self.stated_view: View | None = None  # by the user, where the finder sees no knee
        self._results: dict[str, tuple[object, Any]] = {}
        self.propose()

    @property
    def image(self) -> Radiograph:
        return self.viewer.image

    @property
    def recognised(self) -> bool:
        return self.finding.view != "other"

    @property
    def view(self) -> View:
        return self.stated_view or self.finding.view

    @property
    def is_knee(self) -> bool:
        return self.view != "other"

    def propose(self) -> None:
        # Whole pixels, so that the centre on screen gives exactly this ROI on the command line.
        roi = self.finding.roi and Point(*map(round, self.finding.roi))
        self.viewer.propose(roi, self.finding.poles, sure=self.finding.sure)

    def remembered[T](self, name: str, inputs: object, compute: Callable[[], T]) -> T:
        """The last result of this name, unless its inputs have changed. It stays in this tab."""
        if name not in self._results or self._results[name][0] != inputs:
            self._results[name] = inputs, compute()
        return self._results[name][1]

    def features(self, roi: Point) -> dict[str, float]:
        image = self.image
        return self.remembered("features", (image, roi), lambda: patellar_radiomics(image, roi))

    def problems(self, roi: Point) -> tuple[Problem, ...]:
        image = self.image
        return self.remembered("checks", (image, roi), lambda: check_roi(image, roi, self.finding))


@dataclass
class LightBox:
    film: OpenFilm | None = None
    uploaded: list[Film] = field(default_factory=list)
    picked: int = 0
    problem: str | None = None  # with the last attempt to open a film
    attempts: int = 0  # in the keys of the uploader and the picker, which start afresh after each


def light_box() -> LightBox:
    extras, case = state.patient_extras(), state.current_case()
    box = extras.setdefault("light_box", LightBox())
    if box.film is None and case.film is not None:  # from a saved case, or back after a mix-up
        box.film = OpenFilm(case.film, "This patient's film")
        if case.roi:
            box.film.viewer.propose(case.roi, None, sure=True)
            box.film.viewer.placed_by_user = True
    return box


def open_film(image: Radiograph, name: str) -> None:
    """In place of the last one, with none of its marks or results."""
    film = light_box().film = OpenFilm(image, name)
    if only_from_header(state.current_case()):
        start_patient(film)
    elif not open_doubts(film):
        keep_patient(film)


def close_film() -> None:
    """A film that was never accepted leaves the patient as they were."""
    box = light_box()
    if box.film and is_attached(box.film):
        if only_from_header(state.current_case()):
            state.start_case()
        state.update_case(film=None, roi=None)
    state.patient_extras()["light_box"] = LightBox(attempts=box.attempts + 1)


def is_attached(film: OpenFilm) -> bool:
    """Whether it is the current case's film, at this scale or another."""
    attached = state.current_case().film
    return attached is not None and attached.pixels is film.image.pixels


def open_doubts(film: OpenFilm) -> dict[str, str]:
    """Worked out on every run, since the patient can be edited after the film is open."""
    found = doubts(state.current_case(), film.image)
    return {name: doubt for name, doubt in found.items() if name not in film.dismissed}


def start_patient(film: OpenFilm) -> None:
    """Turn to the patient whom the film's header describes."""
    box = light_box()
    state.start_case(case_of(film.image))
    state.patient_extras()["light_box"] = box


def keep_patient(film: OpenFilm) -> None:
    """The film is the current patient's. Its header fills in only what was not entered."""
    case, header = state.current_case(), case_of(film.image)
    film.dismissed |= set(open_doubts(film))
    state.update_case(
        {name: value for name, value in header.values.items() if name not in case.values},
        identifier=case.identifier or header.identifier,
        film=film.image,
        roi=None,
    )
