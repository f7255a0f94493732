"""A grid whose rows open a patient, by a click or by keys."""

from typing import Any

import pandas as pd
import streamlit as st

HOW_TO_OPEN = "Click a row to open that patient, or reach it with ↓ and press →."

_PLACE = "#"


def chosen_row(
    table: pd.DataFrame, *, key: str, column_config: dict[str, Any] | None = None, **options: Any
) -> int | None:
    """The position of the row that was just chosen. Give a new `key` afterwards.

    The grid selects whichever cell has the keyboard's focus, starting with the first. So its first
    column only numbers the rows and opens nobody, or Tab would always open the top patient.
    """
    numbered = table.copy(deep=False)
    numbered.insert(0, _PLACE, range(1, len(table) + 1))
    place = st.column_config.NumberColumn(pinned=True, width=18 + 9 * len(str(len(table))))
    event = st.dataframe(
        numbered,
        hide_index=True,
        column_config={_PLACE: place} | (column_config or {}),
        on_select="rerun",
        selection_mode="single-cell",
        key=key,
        **options,
    )
    cells = event["selection"].get("cells", ())
    return next((row for row, column in cells if column != _PLACE), None)
