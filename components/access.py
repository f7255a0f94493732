"""Who has this tab open, and what they see in place of the pages until they are let in."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from bonecore.access import SIGN_IN_HOURS, Access, admitted, choose_access, is_signed_in
from bonecore.errors import InputError
from components.text import plain

_UNREADABLE = "The server's secrets file cannot be read, so nobody can be let in."


@cache
def access() -> Access:
    """Settled at the start, so that a secrets file that goes missing does not open the door."""
    if _secrets_are_unreadable():
        raise InputError(_UNREADABLE)
    return choose_access(st.get_option("server.address"), secrets(), demo="--demo" in sys.argv)


def secrets() -> Mapping[str, Any]:
    """Streamlit reads the file again when it changes, so the list of users needs no restart."""
    return st.secrets if st.secrets.load_if_toml_exists() else {}


def _secrets_are_unreadable() -> bool:
    """Streamlit takes such a file for none."""
    present = any(Path(name).is_file() for name in st.get_option("secrets.files"))
    return present and not st.secrets.load_if_toml_exists()


def upload_megabytes(usual: int) -> int:
    """The server's own limit is lower in the demo."""
    return min(usual, st.get_option("server.maxUploadSize"))


def is_demo() -> bool:
    return access() is Access.DEMO


def may_name_server_paths() -> bool:
    """Only someone who is at this computer has any business in its folders."""
    return access() is Access.LOCAL


def typed_path(text: str) -> Path:
    """Windows puts quotation marks around a path that is copied."""
    return Path(os.path.expanduser(text.strip(' "')))  # noqa: PTH111 (Path's raises for "~nobody")


def is_let_in() -> bool:
    return access() is not Access.SIGN_IN or admitted(st.user, secrets()) is not None


def current_user() -> str:
    """Empty where there is no sign-in. It ends the run of anyone who is not let in."""
    if access() is not Access.SIGN_IN:
        return ""
    if user := admitted(st.user, secrets()):
        return user
    st.rerun()  # a fragment runs without the check that begins each page
    raise PermissionError("Outside a tab's script there is no user.")


def show_door() -> None:
    st.title("BoneCore")
    if _secrets_are_unreadable():
        st.error(f"{_UNREADABLE} Tell whoever runs BoneCore here.", icon=":material/lock:")
        return
    if not is_signed_in(st.user):
        st.write("Sign in with your organisation's account to continue.")
        st.button("Sign in", type="primary", icon=":material/login:", on_click=st.login)
        return
    email = st.user.get("email")
    st.error(
        f"{plain(str(email))} is not among this server's users, or is not a verified address. "
        "Ask whoever runs BoneCore here."
        if email
        else "Your account came with no email address. Ask whoever runs BoneCore here.",
        icon=":material/lock:",
    )
    _sign_out_button()


def show_account() -> None:
    st.title("Account")
    st.write(
        f"You are signed in as **{plain(current_user())}**, for up to {SIGN_IN_HOURS} hours. No "
        "other user sees your patients, studies or models."
    )
    _sign_out_button()
    st.caption("Signing out clears this tab's patient. Close any other BoneCore tabs as well.")


def show_demo_notice() -> None:
    st.caption(
        ":orange-badge[Demo] **Please do not enter or upload real patients.** Nothing is stored, "
        "and studies are kept small."
    )


def _sign_out_button() -> None:
    if st.button("Sign out", icon=":material/logout:"):
        st.session_state.clear()
        st.logout()
        st.stop()
