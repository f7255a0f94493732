"""The navigation, and the one call with which every page begins."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import streamlit as st

from bonecore.access import Access
from bonecore.errors import InputError
from components.access import access, is_demo, is_let_in, show_account, show_demo_notice, show_door
from components.text import plain
from components.warm_up import warm_up_paused

ROOT = Path(__file__).parents[1]
ASSETS = ROOT / "assets"

# File, title and icon: the clinic's pages, then the researcher's.
_PAGES = (
    ("home", "Home", "home"),
    ("patient", "Patient", "person"),
    ("radiograph", "Radiograph", "radiology"),
    ("fracture", "Fracture", "orthopedics"),
    ("cohort", "Cohort", "groups"),
    ("study", "Study", "science"),
    ("hip_or_knee", "Hip or knee", "rheumatology"),
    ("models", "Models", "fact_check"),
)
_MENU_FOCUS = (ASSETS / "menu_focus.js").read_text("utf-8")
_LIBRARY, _MARK = "chart_library_loaded", "tab_mark"
_LOST = "**The connection was lost.** Whatever was not saved has been cleared. Enter it again."
_navigated = ContextVar("navigated", default=False)


@warm_up_paused()
def run_app() -> None:
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "style.css")
    page = _navigation()
    if not is_let_in():
        show_door()
        return
    st.components.v2.component("menu_focus", js=_MENU_FOCUS)(key="bc-hidden-menu-focus")
    if is_demo():
        show_demo_notice()
    token = _navigated.set(True)
    try:
        with input_errors():
            page.run()
    finally:
        _navigated.reset(token)
    _tell_of_a_lost_session()


def start_page() -> None:
    """Nothing of a page is shown unless app.py has run first, and has let the user in."""
    if not _navigated.get():
        _navigation()
        st.rerun()


@contextmanager
def input_errors() -> Iterator[None]:
    """Show an `InputError` from the block as a message, and go on after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")


def page_path(name: str) -> Path:
    """For `st.page_link` and `st.switch_page`."""
    return ROOT / "pages" / f"{name}.py"


def load_chart_library() -> None:
    """Have the browser compile Plotly before a click needs it, by way of a hidden chart.

    The tab freezes for a second meanwhile, so this is for a page with nothing to type in.
    """
    if not st.session_state.get(_LIBRARY):
        st.session_state[_LIBRARY] = True
        st.plotly_chart({"data": [{}], "layout": {"template": {}}}, key="bc-hidden")


def _tell_of_a_lost_session() -> None:
    """A browser still sends a field's value after the server has forgotten the tab."""
    mark = st.session_state.setdefault(_MARK, secrets.randbits(48))
    kept = st.session_state[_MARK] = st.number_input("Tab", value=mark, key="bc-hidden-mark")
    if kept != mark:
        st.toast(_LOST, icon=":material/sync_problem:", duration="infinite")


def _navigation() -> Any:
    pages = [
        st.Page(page_path(name), title=title, icon=f":material/{icon}:", default=name == "home")
        for name, title, icon in _PAGES
    ]
    if access() is Access.SIGN_IN:
        pages.append(
            st.Page(
                show_account, title="Account", icon=":material/account_circle:", url_path="account"
            )
        )
    return st.navigation(pages, position="top" if is_let_in() else "hidden")
