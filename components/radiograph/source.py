"""Where a film comes from: an upload, one of several, or the phantom."""

from collections.abc import Callable
from pathlib import PurePosixPath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bonecore.errors import InputError
from bonecore.imaging.films import Film, list_films
from bonecore.imaging.phantom import phantom
from bonecore.imaging.reading.formats import MAX_FILE_BYTES
from components import state
from components.access import upload_megabytes
from components.radiograph.light_box import LightBox, close_film, light_box, open_film
from components.text import plain
from components.uploads import take_upload


def show_source(box: LightBox) -> None:
    """Roomy while there is no film, and one row above the viewer once there is."""
    key = _key()
    row = st.container(
        key="bc-film-bar" if box.film else "bc-film-drop",
        horizontal=True,
        vertical_alignment="center",
        gap="xsmall",
    )
    with row:
        st.file_uploader(
            "Knee radiograph",
            accept_multiple_files=True,
            key=f"films_{key}",
            on_change=_attempt,
            args=(
                key,
                lambda: _upload(st.session_state[f"films_{key}"]),
            ),
            max_upload_size=upload_megabytes(MAX_FILE_BYTES // 10**6),
            label_visibility="collapsed",
        )
        if box.film is None:
            st.button(
                "Open the phantom", on_click=_attempt, args=(key, _open_phantom), type="primary"
            )
        elif len(box.uploaded) > 1:
            st.selectbox(
                "Film",
                range(len(box.uploaded)),
                box.picked,
                lambda index: f"{index + 1}. {_describe(box.uploaded[index])}",
                key=f"picked_{key}",
                on_change=_attempt,
                args=(
                    key,
                    lambda: _pick(box.uploaded, st.session_state[f"picked_{key}"]),
                ),
                label_visibility="collapsed",
            )
        else:
            st.caption(plain(box.film.name), width="stretch")
        if box.film:
            st.button("Close", on_click=close_film, icon=":material/close:", type="tertiary")
    with st.container():  # always there, so that the viewer below keeps its place and its zoom
        if box.problem:
            kept = f" Still open: {box.film.name}." if box.film else ""
            st.error(plain(box.problem + kept), icon=":material/error:")


def _key() -> str:
    return f"{state.patient_token()}_{light_box().attempts}"


def _attempt(key: str, opening: Callable[[], None]) -> None:
    """A film that cannot be opened costs nothing that was there before."""
    if key != _key():  # a click during the run that took an upload reports that upload again
        return
    box = light_box()
    box.attempts += 1
    try:
        opening()
        box.problem = None
    except InputError as error:
        box.problem = str(error)


def _upload(files: list[UploadedFile]) -> None:
    films = list_films([(file.name, take_upload(file)) for file in files])
    likeliest_first = sorted(range(len(films)), key=lambda i: "lateral" not in films[i].summary)
    errors = []
    for index in likeliest_first:
        try:
            return _pick(films, index)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _pick(films: list[Film], index: int) -> None:
    film = films[index]
    open_film(film.read(), PurePosixPath(film.name).name)
    box = light_box()
    box.uploaded, box.picked = films if len(films) > 1 else [], index


def _open_phantom() -> None:
    open_film(phantom().image, "Phantom: a generated knee")


def _describe(film: Film) -> str:
    note = "cannot be read" if film.problem else film.summary
    *folders, name = PurePosixPath(film.name).parts
    within = "/".join(folders[1:])  # a PACS gives the same name to a film of every series
    return name + (f" ({note})" if note else "") + (f" in {within}" if within else "")
