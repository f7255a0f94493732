"""A new image study: its films, its sheet and how they are to be read."""

from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from bonecore.errors import InputError
from bonecore.imaging.reading.formats import MAX_FILE_BYTES, ZIP_SIGNATURES
from bonecore.studies.images.settings import Intake
from bonecore.studies.images.sheet import column_uses, columns_needed, outcome_column, read_rows
from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.outcome import is_t_score
from bonecore.studies.workspace import LONGEST_NAME
from components.access import may_name_server_paths, typed_path
from components.image_study.steps import OPEN
from components.study.handover import IMAGES, go_to
from components.study.source import column_label
from components.table_input import forget_table, table_input
from components.text import plain
from components.uploads import take_upload
from components.workspace import workspace_on_disk

_SHEET = "image_sheet"


def show_new() -> None:
    st.caption(
        "Train a model on your own knee films and their DXA results. With 50 or more cases of "
        "osteoporosis, and a clear gain over the clinical variables, its reading of a new film "
        "counts towards the estimate. Nothing is stored until the films are matched."
    )
    left, right = st.columns(2, gap="large")
    with left:
        folder = st.text_input("Folder or zip on this computer") if may_name_server_paths() else ""
        upload = st.file_uploader(
            "A zip of films to upload", max_upload_size=MAX_FILE_BYTES // 10**6
        )
    with right:
        table = table_input(
            _SHEET,
            needed=columns_needed(None, ()),
            label="The sheet: patient id or file name, T-score, age, sex and weight",
        )
        if table is None:
            if st.button("Try simulated films", icon=":material/radiology:"):
                from bonecore.cohorts.phantoms import phantom_patients

                _start("Phantoms", None, phantom_patients(), Intake())
            return
        if uses := ", ".join(f'"{header}" as {use}' for use, header in column_uses(table)):
            st.caption(plain(f"The study also reads {uses}."))
        intake = _intake(table)
        title = st.text_input("Name of the study", max_chars=LONGEST_NAME, placeholder="Knee films")
        if not st.button("Match the films", type="primary", disabled=not (folder or upload)):
            return
    read_rows(table, outcome_column(table, intake.outcome))  # so that a refusal comes at once
    if upload and folder:
        raise InputError("There is both a folder and an upload. Remove one of them.")
    if upload and upload.getvalue()[:4] not in ZIP_SIGNATURES:
        raise InputError(f"{upload.name} is not a zip. Put all the films in one.")
    films = upload.getvalue() if upload else typed_path(folder)
    if isinstance(films, Path) and not films.exists():
        raise InputError(f"There is no folder or zip at {films}.")
    _start(title.strip() or "Knee films", films, table, intake, upload)


def _intake(table: pd.DataFrame) -> Intake:
    likely = [name for name in table if name == "bone_status" or is_t_score(table, name)]
    columns = sorted(table, key=lambda name: (name != "t_score", name not in likely))
    views: dict[Any, str] = {None: "The commoner", "lateral": "Lateral", "frontal": "Frontal"}
    with st.container(horizontal=True):
        return Intake(
            st.selectbox("T-score or bone status", columns, format_func=column_label),
            st.selectbox("View", views, format_func=views.__getitem__, placeholder=views[None]),
            st.number_input(
                "Spacing (mm)", 0.01, 5.0, None, 0.01, "%.3f", help="For files with no scale."
            ),
        )


def _start(
    title: str,
    films: Path | bytes | None,
    table: pd.DataFrame,
    intake: Intake,
    upload: UploadedFile | None = None,
) -> None:
    study = ImageStudy.start(workspace_on_disk(), title, films, table, intake)
    forget_table(_SHEET)
    if upload:
        take_upload(upload)  # only now, so that a refusal costs no second upload
    go_to(IMAGES, {OPEN: study.folder.name})
