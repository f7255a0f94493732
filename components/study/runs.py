"""The workspace's studies: waiting, running, stopped or finished."""

from pathlib import Path

import streamlit as st

from bonecore.studies.queue import Status
from bonecore.studies.workspace import Study
from components.access import is_demo
from components.study.choices import settings_errors
from components.study.handover import NEW, STUDY, go_to
from components.text import plain
from components.workspace import current_workspace, delete_button, study_title

_ENDINGS = {
    "cancelled": "This study was cancelled.",
    "interrupted": "This study's process stopped before it had finished, perhaps with the server "
    "or for lack of memory. Its table and settings are intact.",
    "failed": "This study failed.",
}


def show_studies() -> None:
    workspace = current_workspace()
    studies = {study.id: study for study in workspace.studies()}
    if not studies:
        st.write("There is no study in your workspace yet.")
        if st.button("Set one up", icon=":material/arrow_forward:"):
            go_to(NEW, {})
        return

    bar = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = bar.selectbox(
        "Study",
        studies,
        format_func=lambda name: study_title(studies[name].about, studies[name].folder),
        key=STUDY,
        persist_state="session",
    )
    study, status = studies[chosen], workspace.status(studies[chosen])
    with settings_errors():
        if status.active:
            show_progress(study.folder)
        elif status.state == "done":
            from components.study.results import show_results

            show_results(study, bar)
        else:
            _show_ending(study, status)
    cost = "Its table and results go for good. Models saved from it stay."
    delete_button(bar, "study", cost, lambda: workspace.delete(study), key=study.id)


@st.fragment(run_every=1)
def show_progress(folder: Path) -> None:
    workspace = current_workspace()
    status = workspace.queue.status(folder)
    if not status.active:
        st.rerun()
    if status.state == "running":
        text = f"{status.share:.0%}. {status.note}"
    else:
        text = f"Waiting its turn, with {status.ahead} ahead" if status.ahead else "Starting"
    st.progress(status.share, plain(text))
    st.caption(f"It goes on if you leave this page{'' if is_demo() else ' or close the tab'}.")
    if st.button("Cancel", icon=":material/stop:"):
        workspace.queue.cancel(folder)
        st.rerun()


def _show_ending(study: Study, status: Status) -> None:
    show = st.info if status.state == "cancelled" else st.error
    show(plain(f"{_ENDINGS[status.state]} {status.note}".strip()))
    if st.button("Run it again", icon=":material/replay:"):
        current_workspace().restart(study)
        st.rerun()
