"""A figure together with what a paper needs beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import east_asian_width

import pandas as pd
import plotly.graph_objects as go

from bonecore.charts.style import chart_text, wrapped

POINTS = "percentage points"
_HEADINGS_WIDTH = 60  # characters across all the panels

# The template for a figure that leaves the dashboard, whose theme it had until then.
_AXIS = {"gridcolor": "#e6e9ed", "zerolinecolor": "#8794a1", "automargin": True}
PAPER = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "size": 12, "color": "#1c2733"},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "title": {"pad": {"l": 8}},
        "xaxis": _AXIS,
        "yaxis": _AXIS | {"ticklabelstandoff": 6},
    }
}


@dataclass(frozen=True, eq=False)
class Chart:
    figure: go.Figure
    how_to_read: str
    data: pd.DataFrame  # what is drawn, for its CSV


def sentence(text: str) -> str:
    """Unlike `str.capitalize`, it leaves "DXA" alone."""
    return text[:1].upper() + text[1:]


def row_axis(labels: Sequence[str]) -> dict[str, Any]:
    """Rows from the top down. They go by number, since Plotly merges two that share a label."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [chart_text(label) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "automargin": True,
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }


def panels(headings: Sequence[str], **xaxis: Any) -> dict[str, Any]:
    """The layout of panels side by side that share their rows. Panel i draws on `x{i + 1}`."""
    gap = 0.04
    step = (1 + gap) / len(headings)
    layout: dict[str, Any] = {"annotations": []}
    for position, heading in enumerate(headings):
        left, right = position * step, min((position + 1) * step - gap, 1)
        name = f"xaxis{position + 1 if position else ''}"
        layout[name] = {"domain": [left, right], "anchor": "y", "automargin": True} | xaxis
        if position != (len(headings) - 1) // 2:  # on a tablet, one title would run into the next
            layout[name].pop("title", None)
        text = f"<b>{wrapped(sentence(heading), max(_HEADINGS_WIDTH // len(headings), 18))}</b>"
        layout["annotations"].append(label(text, (left + right) / 2, 1, yanchor="bottom"))
    return layout


def panel_axis(position: int) -> str:
    return f"x{position + 1 if position else ''}"


def label(text: str, x: float, y: float, **placing: Any) -> dict[str, Any]:
    """An annotation, placed in shares of the plot's width and height."""
    place = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "middle"}
    return {"text": text, "x": x, "y": y, "showarrow": False} | place | placing


def legend_below(height: int) -> dict[str, Any]:
    """Layout for a legend in one row under the axis title."""
    place = {"orientation": "h", "yref": "container", "y": 2 / height, "yanchor": "bottom", "x": 0}
    return {"showlegend": True, "legend": place | {"itemsizing": "constant"}}


def room_for(labels: Sequence[str]) -> int:
    """Pixels of margin that the longest of some labels needs."""
    return 16 + round(max((sum(map(_pixels, label)) for label in labels), default=0))


def _pixels(letter: str) -> float:
    return 12 if east_asian_width(letter) in "WF" else 8.5 if letter.isupper() else 6.5
