"""The film's scale and where its ROI lies: what they are, who chose them, and what is amiss."""

import streamlit as st

from bonecore.clinical.units import from_typed
from bonecore.clinical.variable import Variable
from bonecore.errors import InputError
from bonecore.imaging.roi import DIAMETER_MM
from components.radiograph.light_box import OpenFilm
from components.text import plain
from components.viewer import Viewer

_SPACING = Variable("spacing_mm", "Pixel spacing", unit="mm")


def show_placement(film: OpenFilm) -> None:
    """The two lines under the viewer."""
    viewer, spacing = film.viewer, film.image.spacing_mm
    with st.container(gap=None, key="bc-film-facts"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.caption(_placement(film), width="stretch")
            if viewer.placed_by_user and film.finding.roi:
                st.button("Propose again", on_click=film.propose, type="tertiary")
            elif viewer.roi and not (viewer.placed_by_user or film.finding.sure):
                st.button("Accept", on_click=viewer.accept, type="tertiary")
        if spacing:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                source = plain(film.image.spacing_source or "")
                st.caption(f"**Scale:** {spacing.text} a pixel ({source}).", width="stretch")
                with st.popover("Change", type="tertiary"):
                    _spacing_field(viewer)
                    if (own := viewer.as_opened.spacing_mm) and own != spacing:
                        st.button(f"Back to {own.text}", on_click=_restore_scale, args=(viewer,))


def check_placement(film: OpenFilm) -> str | None:
    """Show whatever needs the user's eye. If the texture cannot be scored, return why."""
    viewer = film.viewer
    if not film.recognised:
        _ask_for_view(film)
    if viewer.scale_problem:
        st.error(plain(viewer.scale_problem), icon=":material/error:")
    if film.image.spacing_mm is None:
        if film.is_knee or viewer.roi:
            _ask_for_scale(viewer)
        return "The texture needs the film's scale."
    if viewer.roi is None:
        return "Click the patella to place the ROI, or use the arrow keys on the film."
    try:
        problems = film.problems(viewer.roi)
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")
        return "The texture needs an ROI that lies on the image."

    messages = [problem.message for problem in problems]
    if any(problem.blocking for problem in problems):
        st.error(plain(" ".join(messages)), icon=":material/error:")
        return "The texture in this ROI is not scored."
    if not (film.finding.sure or viewer.placed_by_user):
        messages.insert(0, "The automatic placement is unsure. Accept the circle, or move it.")
    if messages:
        st.warning(plain(" ".join(messages)), icon=":material/warning:")
    return None


def _placement(film: OpenFilm) -> str:
    if not film.is_knee:
        return "**Not recognised as a knee.**"
    view = film.view
    if not film.recognised:
        return f"**{view.capitalize()} knee,** as you say." + (
            f" {DIAMETER_MM:g} mm ROI placed by you." if film.viewer.roi else ""
        )
    if film.viewer.roi is None:
        return f"**{view.capitalize()} knee,** but no whole patella was found."
    who = "placed by you" if film.viewer.placed_by_user else "proposed automatically"
    text = f"**{view.capitalize()} knee.** {DIAMETER_MM:g} mm ROI {who}"
    if view == "frontal":
        text += ", where the patella overlaps the femur"
    return text + (". The file was a negative, and is inverted." if film.finding.inverted else ".")


def _ask_for_view(film: OpenFilm) -> None:
    key = f"view_{film.viewer.id}"
    st.segmented_control(
        "If it is a knee after all, say which view. Its texture is then a research readout.",
        ("lateral", "frontal"),
        default=film.stated_view,
        format_func=str.capitalize,
        key=key,
        on_change=lambda: setattr(film, "stated_view", st.session_state[key]),
    )


def _ask_for_scale(viewer: Viewer) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**This file has no scale,** and the {DIAMETER_MM:g} mm circle needs one. Type it, "
            "or draw the viewer's ruler along something of known length.",
            width="stretch",
        )
        _spacing_field(viewer)


def _spacing_key(viewer: Viewer) -> str:
    return f"spacing_{viewer.id}"


def _restore_scale(viewer: Viewer) -> None:
    viewer.image, viewer.scale_problem = viewer.as_opened, None
    st.session_state[_spacing_key(viewer)] = ""


def _spacing_field(viewer: Viewer) -> None:
    key, own = _spacing_key(viewer), viewer.as_opened.spacing_mm
    aspect = own.row / own.column if own else 1  # one number cannot say that pixels are square

    def take() -> None:
        typed = from_typed(_SPACING, st.session_state[key])
        if isinstance(typed, str):
            viewer.scale_problem = f'Pixel spacing: "{typed}" is not a number such as 0.15.'
        elif typed is not None:
            viewer.calibrate((typed * aspect, typed))

    st.text_input(
        "Pixel spacing (mm)" if aspect == 1 else "Pixel spacing, across (mm)",
        key=key,
        on_change=take,
        placeholder="usually 0.1-0.2",
        autocomplete="off",
        width=150,
    )
