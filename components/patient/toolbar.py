"""The row above the form: whose case this is, where it comes from and where it goes."""

from typing import Any, get_args, get_type_hints

import streamlit as st

from bonecore.assessment.assess import Assessment, can_assess
from bonecore.assessment.examples import EXAMPLES
from bonecore.clinical.units import Units
from components import state
from components.models import available_models
from components.patient.files import open_file, save_buttons
from components.patient.same_patient import enter_identifier
from components.text import plain

_LIST_OPEN = "clinic_list_open"
_UNITS = {name: get_args(choices) for name, choices in get_type_hints(Units).items()}


def list_is_open() -> bool:
    """The clinic list closes when any patient is opened."""
    return bool(state.patient_extras().get(_LIST_OPEN))


def show_toolbar(assessment: Assessment) -> None:
    case = assessment.case
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if list_is_open():
            st.button("Back to the patient", icon=":material/arrow_back:", on_click=_toggle_list)
            return
        key = f"identifier_{state.revision()}"
        st.text_input(
            "Name or number",
            case.identifier,
            max_chars=120,
            key=key,
            placeholder="Name or number (optional)",
            autocomplete="off",
            label_visibility="collapsed",
            width=250,
            on_change=lambda: enter_identifier(st.session_state[key].strip()),
        )
        st.button("New patient", icon=":material/person_add:", on_click=state.start_case)
        # Always there, so that the menus keep their place and the keyboard's focus.
        marks = {
            ":orange-badge[Simulated]": case.simulated,
            ":gray-badge[:material/radiology: Radiograph]": case.film,
        }
        st.markdown(
            " ".join(mark for mark, applies in marks.items() if applies) or "&nbsp;",
            width="stretch",
        )
        with st.container(horizontal=True, gap="xsmall", width="content"):
            _show_menus(assessment)


def show_welcome() -> None:
    st.subheader("Does this person need DXA?", anchor=False)
    st.write(
        "Enter age, sex and weight. The answer appears here, and sharpens with each further "
        "answer. Or look at a simulated patient:"
    )
    for title, case in EXAMPLES.items():
        st.button(title, icon=":material/person:", on_click=state.start_case, args=(case,))


def _show_menus(assessment: Assessment) -> None:
    st.menu_button("Examples", list(EXAMPLES), key="example", on_click=_open_example)
    st.button("Clinic list", icon=":material/list:", on_click=_toggle_list)
    with _menu("Open", "upload") as menu:
        if menu.open:
            open_file()
    with _menu("Save", "download") as menu:
        if menu.open:
            save_buttons(assessment)
    with _menu("Units and model", "tune") as menu:
        if menu.open:
            _settings()


def _menu(label: str, icon: str) -> Any:
    # A new key closes the menu when a file has brought in another patient.
    key = f"{icon}_menu_{state.patient_token()}"
    return st.popover(label, icon=f":material/{icon}:", key=key, on_change="rerun")


def _open_example() -> None:
    state.start_case(EXAMPLES[st.session_state["example"]])


def _toggle_list() -> None:
    state.patient_extras()[_LIST_OPEN] = not list_is_open()


def _settings() -> None:
    for name, choices in _UNITS.items():
        st.segmented_control(
            name.capitalize(),
            choices,
            default=getattr(state.current_units(), name),
            required=True,
            key=f"units_{name}",
            on_change=lambda name=name: state.choose_units(
                **{name: st.session_state[f"units_{name}"]}
            ),
        )
    models = available_models(can_assess)
    current = state.current_model().card
    st.radio(
        "Model",
        list(models),
        next((i for i, model in enumerate(models.values()) if model.card == current), None),
        captions=[plain(model.card.title) for model in models.values()],
        format_func=plain,
        key="patient_model",
        on_change=lambda: state.choose_model(models[st.session_state["patient_model"]]),
    )
