"""The workspace of whoever has this tab open, and what the tab has read from it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bonecore.errors import InputError
from bonecore.studies.demo import DemoWorkspace
from bonecore.studies.workspace import About, Study, Workspace
from components.access import current_user, is_demo
from components.page import input_errors

if TYPE_CHECKING:
    from bonecore.studies.images.stored import Setup
    from bonecore.studies.result import StudyResult

_OPEN_STUDY, _DEMO = "workspace_study", "workspace_demo"


def current_workspace() -> Workspace | DemoWorkspace:
    if is_demo():
        return st.session_state.setdefault(_DEMO, DemoWorkspace())
    return workspace_on_disk()


def workspace_on_disk() -> Workspace:
    """The only way by which a page stores anything."""
    if is_demo():
        raise InputError(
            "This keeps files on disk, and the demo stores nothing. It is there when you run "
            "BoneCore on your own computer."
        )
    return Workspace.of(current_user())


def study_title(about: Callable[[], About | Setup], folder: Path) -> str:
    try:
        found = about()
    except InputError:
        return f"Unreadable study {folder.name}"
    return f"{found.title} · {found.started:%d %b %Y, %H:%M:%S}"


def delete_button(
    bar: DeltaGenerator, what: str, cost: str, delete: Callable[[], None], *, key: str
) -> None:
    """It asks first, and says the `cost`."""
    with bar.popover("Delete", icon=":material/delete:", key=f"delete_{key}"), input_errors():
        st.write(cost)
        if st.button(f"Delete this {what}", type="primary"):
            delete()
            forget_study()
            st.rerun()


def study_result(study: Study) -> StudyResult:
    return kept_with(study.folder, "result", study.result)


def kept_with[T](study: Path, name: str, make: Callable[[], T]) -> T:
    """Made once, and held in this tab until it turns to another study."""
    if st.session_state.get(_OPEN_STUDY, (None,))[0] != study:
        st.session_state[_OPEN_STUDY] = study, {}
    kept: dict[str, Any] = st.session_state[_OPEN_STUDY][1]
    if name not in kept:
        kept[name] = make()
    return kept[name]


def forget_study() -> None:
    st.session_state.pop(_OPEN_STUDY, None)
