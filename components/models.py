"""The models that this tab can use, and the widget that picks one."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bonecore.bundles.model import Model
from bonecore.bundles.store import DEFAULT_MODEL, is_shipped, load_model, read_bundle, shipped_names
from bonecore.errors import InputError
from components.access import is_demo
from components.page import input_errors
from components.workspace import current_workspace

_UPLOADED, _SAVED = "uploaded_models", "saved_models"


def available_models(wanted: Callable[[Model], bool] = lambda model: True) -> dict[str, Model]:
    """Shipped models by name, the default first, then those that the user has saved or opened."""
    names = sorted(shipped_names(), key=lambda name: name != DEFAULT_MODEL)
    models = {name: load_model(name) for name in names}
    for path, model in saved_models().items():
        if isinstance(model, Model):
            name = f"{model.name} (saved)"
            models[f"{model.name} ({path.stem})" if name in models else name] = model
    models |= st.session_state.get(_UPLOADED, {})
    return {name: model for name, model in models.items() if wanted(model)}


def saved_models() -> dict[Path, Model | str]:
    """The workspace's bundles, the newest first. For a damaged one, what is wrong with it."""
    workspace, known = current_workspace(), st.session_state.get(_SAVED, {})

    def read(path: Path) -> Model | str:
        try:
            return workspace.load(path)
        except InputError as error:
            return str(error)

    # A bundle never changes once it is saved, so each is read once and stays the same object.
    found = {
        path: known[path] if isinstance(known.get(path), Model) else read(path)
        for path in workspace.bundles()
    }
    st.session_state[_SAVED] = found
    return found


def choose_model(
    wanted: Callable[[Model], bool] = lambda model: True, *, key: str, label: str = "Model"
) -> Model:
    """The choice survives a change of page."""
    models = available_models(wanted)
    name = st.selectbox(
        label,
        list(models),
        format_func=lambda name: f"{name}: {models[name].card.title}",
        key=key,
        persist_state="session",
    )
    return models[name]


def choose_by_name(models: dict[str, Model], *, key: str) -> Model:
    """For a toolbar. It starts on the first model, and starts afresh when another comes first."""
    name = st.selectbox(
        "Model",
        list(models),
        # Two of a user's models can have one title, but never one name.
        format_func=lambda name: models[name].card.title if is_shipped(models[name]) else name,
        key=f"{key}_{next(iter(models))}",
        label_visibility="collapsed",
        width=400,
        persist_state="session",
    )
    return models[name]


def open_bundle(place: DeltaGenerator) -> None:
    """A button with an uploader, whose bundle joins this tab's models."""
    with place.popover("Open a bundle", icon=":material/upload:", width="stretch"):
        _take_bundle()


def _take_bundle() -> None:
    if is_demo():  # XGBoost and CatBoost parse their part of one in native code
        st.caption("The demo opens no bundles. BoneCore on your own computer does.")
        return
    upload = st.file_uploader("A bundle from `bonecore train` or another hospital", key="bundle")
    if upload is None:
        return
    name = f"{upload.name} (uploaded)"
    with input_errors():
        model = read_bundle(upload.getvalue(), upload.name)
        st.session_state[_UPLOADED] = st.session_state.get(_UPLOADED, {}) | {name: model}
        st.caption("It is now among the models of every page that can use it.")
