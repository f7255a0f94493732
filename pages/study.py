"""Train and validate models on your own table or films, and keep them."""

import streamlit as st

from components.access import is_demo
from components.page import start_page
from components.study.external import show_validation
from components.study.handover import IMAGES, NEW, SAVED, STUDIES, VALIDATE, VIEW, arrive
from components.study.new import show_new_study
from components.study.runs import show_studies
from components.study.saving import show_saved_models
from components.workspace import current_workspace

start_page()


def _show_image_studies() -> None:
    from components.image_study.view import show_image_studies  # it loads the imaging libraries

    show_image_studies()


_VIEWS = {
    NEW: show_new_study,
    STUDIES: show_studies,
    IMAGES: _show_image_studies,
    SAVED: show_saved_models,
    VALIDATE: show_validation,
}
if is_demo():
    del _VIEWS[IMAGES]  # an image study lives on disk
arrive()
if VIEW not in st.session_state:
    # After a reload, whoever has a study is most likely back to see how it is doing.
    st.session_state[VIEW] = STUDIES if current_workspace().studies() else NEW
view = st.segmented_control(
    "View",
    list(_VIEWS),
    required=True,
    key=VIEW,
    label_visibility="collapsed",
    persist_state="session",
)
_VIEWS[view or NEW]()
