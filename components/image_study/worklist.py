"""Each film with its proposed ROI, to accept, move or reject by keyboard."""

from collections import Counter
from dataclasses import dataclass

import streamlit as st

from bonecore.errors import InputError
from bonecore.imaging.checks import check_roi
from bonecore.imaging.radiograph import Point
from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.images.survey import StudyFilm, Survey
from bonecore.studies.images.worklist import FEWEST_PAIRS, Worklist
from components.image_study.steps import RUN, onwards
from components.page import input_errors
from components.text import plain
from components.viewer import Viewer
from components.workspace import kept_with

_LIST_MEGABYTES = 20  # 50,000 films, with long paths
_MOVES = {"I": ("Up", 0, -1), "K": ("Down", 0, 1), "J": ("Left", -1, 0), "L": ("Right", 1, 0)}


@dataclass
class _Desk:
    """One reader's place in the list. The decisions are on disk, and are read afresh each time."""

    study: ImageStudy
    survey: Survey
    second: bool
    position: int | None = None  # None once every film has been decided
    viewer: Viewer | None = None
    problem: str = ""

    @property
    def worklist(self) -> Worklist:
        return self.study.worklist(self.survey, second=self.second)

    def turn_to(self, position: int | None) -> None:
        self.position, self.viewer, self.problem = position, None, ""

    def open(self, film: StudyFilm, worklist: Worklist) -> Viewer:
        if self.viewer is None:
            roi = worklist.roi(film)
            self.viewer = Viewer(film.read(roi.spacing_mm), film.finding.knee_box)
            # Two readers who both accepted one proposal would agree perfectly, and show nothing.
            proposal = None if self.second else film.proposal
            own = roi.center if film.name in worklist.entries else None
            self.viewer.propose(own or proposal, None, sure=bool(own) or film.finding.sure)
        return self.viewer

    def move(self, across: int, down: int) -> None:
        """By a millimetre."""
        if (viewer := self.viewer) and viewer.roi and (spacing := viewer.image.spacing_mm):
            x, y = viewer.roi.x + across / spacing.column, viewer.roi.y + down / spacing.row
            viewer.propose(Point(round(x), round(y)), None, sure=True)

    def decide(self, position: int, accept: bool) -> None:
        if position != self.position:  # a second press, before the next film was on screen
            return
        viewer = self.viewer if accept else None
        center, spacing = (viewer.roi, viewer.image.spacing_mm) if viewer else (None, None)
        try:
            worklist = self.worklist.decided(self.survey.films[position], center, spacing)
            self.study.keep(worklist, second=self.second)
        except InputError as error:
            self.problem = str(error)
        else:
            self.turn_to(worklist.next_open(position))


def show_worklist(study: ImageStudy, survey: Survey) -> None:
    if not survey.films:
        raise InputError("No film is left in this study.")
    left, right = st.columns([5, 6], gap="medium")
    second = right.toggle(
        "I am the second reader",
        help="You get no proposal. Your ROIs go into a list of their own, for each feature's ICC.",
    )
    worklist = study.worklist(survey, second=second)
    desk = kept_with(
        study.folder,
        f"desk {second}",
        lambda: _Desk(study, survey, second, position=worklist.next_open()),
    )
    with right:
        counts = Counter(map(worklist.decision, survey.films))
        if second:  # who saw no proposal to accept or move
            counts += Counter(placed=counts.pop("accepted", 0) + counts.pop("moved", 0))
        said = ", ".join(f"{count:,} {decision}" for decision, count in sorted(counts.items()))
        st.progress(len(worklist.entries) / len(survey.films), f"{said}. Every step is saved.")
        panel = st.container()
        onwards("Set up the run", study, RUN)
        st.caption(
            f"The ICC uses your ROIs once there are {FEWEST_PAIRS}, and shifted ones until then."
            if second
            else "A film that is not reviewed keeps its proposed ROI, and the report says so."
        )
        _show_files(desk, worklist)
    if desk.position is None:
        left.success("Every film has been reviewed.")
        panel.button("Go through them again", on_click=desk.turn_to, args=(0,))
        return
    film, viewer = survey.films[desk.position], None
    with left, input_errors():
        viewer = desk.open(film, worklist)
        viewer.show()
    with panel:
        _show_controls(desk, desk.position, viewer, worklist.decision(film))
    if viewer:
        viewer.sharpen()


def _show_controls(desk: _Desk, position: int, viewer: Viewer | None, decision: str) -> None:
    """The label stays out of sight. A file's name may still give it away."""
    films = desk.survey.films
    st.markdown(
        f"**Film {position + 1:,} of {len(films):,}:** {plain(films[position].name)} ({decision})"
    )
    ready = bool(viewer and viewer.roi and viewer.image.spacing_mm)
    with st.container(horizontal=True):
        st.button(
            "Accept",
            type="primary",
            shortcut="A",
            disabled=not ready,
            on_click=desk.decide,
            args=(position, True),
        )
        st.button("Reject", shortcut="X", on_click=desk.decide, args=(position, False))
        for label, key, step in (("Back", "B", -1), ("Skip", "N", 1)):
            beside = (position + step) % len(films)
            st.button(label, shortcut=key, on_click=desk.turn_to, args=(beside,))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Drag the circle, or move it 1 mm:", width="content")
        for key, (label, *direction) in _MOVES.items():
            st.button(
                label, shortcut=key, type="tertiary", on_click=desk.move, args=tuple(direction)
            )
    if doubts := " ".join([desk.problem, *_doubts(viewer, films[position])]).strip():
        st.warning(plain(doubts), icon=":material/warning:")


def _doubts(viewer: Viewer | None, film: StudyFilm) -> list[str]:
    if viewer is None:
        return []
    if viewer.image.spacing_mm is None:
        return ["This file has no scale. Draw the ruler along something of known length."]
    if viewer.roi is None:
        return ["Click the patella to place the ROI."]
    try:
        return [problem.message for problem in check_roi(viewer.image, viewer.roi, film.finding)]
    except InputError as error:
        return [str(error)]


def _show_files(desk: _Desk, worklist: Worklist) -> None:
    with st.expander("The ROI list as a file"), input_errors():
        name = "second.csv" if desk.second else "rois.csv"
        st.download_button("Download", worklist.file, name, on_click="ignore")
        upload = st.file_uploader(
            "Add a list with the columns file, x and y", max_upload_size=_LIST_MEGABYTES
        )
        if upload and st.button("Add those that are not yet reviewed"):
            added = Worklist.read(desk.survey.films, upload.getvalue()).entries
            merged = Worklist(desk.survey.films, added | worklist.entries)
            desk.study.keep(merged, second=desk.second)
            desk.turn_to(merged.next_open())
            st.rerun()
