"""Tabs of which only the open one is worked out."""

from collections.abc import Callable, Mapping

import streamlit as st


def show_tabs[T](
    views: Mapping[str, Callable[[], T]], *, key: str, default: str | None = None
) -> T:
    tabs = st.tabs(list(views), default=default, key=key, on_change="rerun")
    tab, show = next(pair for pair in zip(tabs, views.values(), strict=True) if pair[0].open)
    with tab:
        return show()
