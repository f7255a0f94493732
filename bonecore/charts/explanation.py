"""One patient's explanation: the SHAP waterfall and force plot, and the LIME bars."""

from math import copysign
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from bonecore.charts.chart import legend_below
from bonecore.charts.style import (
    LOWERS,
    NEUTRAL,
    RAISES,
    chart_text,
    effect_colour,
    figure,
    wrapped,
)
from bonecore.clinical.wording import percent, points
from bonecore.explain.explanation import Explanation

if TYPE_CHECKING:
    from bonecore.explain.lime import LimeExplanation

_BARS = 7
_TITLE_WIDTH = 50  # characters, in the narrowest column that a page gives these charts
_POINT = 0.012  # the length of an arrow's point, as a share of all the arrows


def waterfall(explanation: Explanation, outcome: str) -> go.Figure:
    """`outcome` is what the reader is told that the target is."""
    labels, effects = zip(*explanation.steps(_BARS), strict=True)
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "measure": ["absolute", *["relative"] * len(effects), "total"],
        "x": [explanation.base, *effects, 0],
        "text": [
            chart_text(percent(explanation.base)),
            *map(points, effects),
            f"<b>{chart_text(percent(explanation.probability))}</b>",
        ],
        "increasing": {"marker": {"color": RAISES}},
        "decreasing": {"marker": {"color": LOWERS}},
        "totals": {"marker": {"color": NEUTRAL}},
        "connector": {"line": {"color": NEUTRAL, "width": 1}},
    }
    rows = ["Average person", *map(chart_text, labels), "<b>This patient</b>"]
    axis = {"tickformat": ".0%", "rangemode": "tozero"}
    return _labelled_rows(trace, rows, f"What moves the chance of {outcome} (SHAP)", axis)


def force_plot(explanation: Explanation, outcome: str) -> go.Figure:
    """The waterfall's steps on one line. They meet at the patient, the largest innermost."""
    steps, end = explanation.steps(_BARS), explanation.probability
    whole = sum(abs(effect) for _, effect in steps)
    tips = {True: end, False: end}  # of the next arrow that raises, and that lowers
    arrows: list[dict[str, Any]] = []
    notes = [
        _pointer("Average person", explanation.base, rise=14),
        _pointer("<b>This patient</b>", end, rise=32),
    ]
    for number, (label, effect) in enumerate(steps, start=1):
        tip = tips[effect > 0]
        tail = tips[effect > 0] = tip - effect
        back = -copysign(_POINT * whole, effect)
        arrows.append(
            {
                "x": [tip, tip + back, tail + back, tail, tail + back, tip + back, tip],
                "y": [0, 1, 1, 0, -1, -1, 0],
                "mode": "lines",
                "line": {"color": "white", "width": 1},
                "fill": "toself",
                "fillcolor": effect_colour(effect),
                "name": chart_text(f"{number}. {label} ({points(effect)})"),
            }
        )
        if abs(effect) > 2 * _POINT * whole:
            place = {"x": tip - effect / 2 + back / 2, "y": 0, "showarrow": False}
            notes.append(place | {"text": f"<b>{number}</b>", "font": {"color": "white"}})
    return _narrow_figure(
        arrows,
        f"What pushes the chance of {outcome} (SHAP force plot)",
        height=270,
        margin={"l": 8, "r": 8, "b": 110},
        hovermode=False,
        annotations=notes,
        xaxis={"tickformat": ".0%", "fixedrange": True, "zeroline": False, "automargin": True},
        yaxis={"range": [-1.3, 4.6], "visible": False, "fixedrange": True},
        **legend_below(270),
    )


def lime_bars(explanation: LimeExplanation, outcome: str) -> go.Figure:
    bars = explanation.bars[:_BARS]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": [bar.effect * 100 for bar in bars],
        "text": [points(bar.effect) for bar in bars],
        "marker": {"color": [effect_colour(bar.effect) for bar in bars]},
    }
    reach = 130 * abs(bars[0].effect) or 1
    axis = {"title": {"text": "Percentage points"}, "range": [-reach, reach], "zeroline": True}
    rows = [chart_text(bar.condition) for bar in bars]
    return _labelled_rows(trace, rows, f"What matters for {outcome} nearby (LIME)", axis)


def _pointer(text: str, chance: float, *, rise: int) -> dict[str, Any]:
    line = {"ax": 0, "ay": -rise, "arrowhead": 0, "arrowcolor": NEUTRAL}
    return {"text": f"{text} {chart_text(percent(chance))}", "x": chance, "y": 1} | line


def _labelled_rows(
    trace: dict[str, Any], rows: list[str], title: str, xaxis: dict[str, Any]
) -> go.Figure:
    # Rows go by number, since Plotly would merge two that share a label.
    positions = list(range(len(rows)))
    shown = {"y": positions, "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    return _narrow_figure(
        [trace | shown],
        title,
        height=max(190, 68 + 20 * len(rows)),
        margin={"l": 8, "r": 40, "b": 8},
        xaxis=xaxis | {"fixedrange": True, "tickangle": 0},
        yaxis={
            "tickvals": positions,
            "ticktext": rows,
            "ticklabelstandoff": 24,  # room for the figure to the left of a bar that ends near zero
            "autorange": "reversed",
            "automargin": True,
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    )


def _narrow_figure(
    traces: list[dict[str, Any]], title: str, *, height: int, margin: dict[str, int], **layout: Any
) -> go.Figure:
    """A long title takes another line, and the plot keeps its height."""
    text = wrapped(title, _TITLE_WIDTH)
    extra = 20 * text.count("<br>")
    drawn = figure(
        traces, title, height=height + extra, margin=margin | {"t": 36 + extra}, **layout
    )
    if extra:
        drawn.update_layout(title={"text": text, "y": 1 - 22 / (height + extra)})
    return drawn
