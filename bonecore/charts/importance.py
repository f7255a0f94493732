"""Which variables matter across a cohort: beeswarms, and bars of mean |SHAP|."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bonecore.charts.chart import (
    POINTS,
    Chart,
    legend_below,
    panel_axis,
    panels,
    room_for,
    row_axis,
)
from bonecore.charts.sankey import rising_label
from bonecore.charts.style import NEUTRAL, chart_text, figure
from bonecore.clinical.variable import Value, Variable
from bonecore.explain.explanation import Explanations

ROWS = 10
_SWARM = 300  # patients; more would only hide each other
_BINS = 50
_SPOTS_ACROSS, _SPOTS_IN_A_ROW = 270, 9  # a spot is about 3 pixels square, and a dot 4.5 wide
# From teal to orange, ever darker, so that the order holds in greyscale.
SHADES = ("#7fd1c7", "#58a9b8", "#8b7fb8", "#b8558c", "#b8341b")
_SHADE_NAMES = ("Lowest fifth, or no", "Low", "Middle", "High", "Highest fifth, or yes")


def beeswarm(explanations: Explanations, targets: Sequence[str]) -> Chart:
    """A panel for each target. The patients must be in random order, since the first are drawn."""
    effects = np.stack([explanations.effects_on(target) for target in targets], axis=-1)
    sizes = np.abs(effects).mean(axis=0).sum(axis=1)
    leading = np.argsort(-sizes, kind="stable")[: np.clip(np.count_nonzero(sizes), 1, ROWS)]
    variables = [explanations.variables[i] for i in leading]
    values = explanations.values.iloc[:_SWARM, leading]
    points = 100 * effects[:_SWARM, leading]
    shades = np.column_stack([shade(values[v.name], v.kind != "number") for v in variables])
    decoded = np.array([list(map(v.decode, values[v.name])) for v in variables], object).T
    hover = np.array([list(map(_hover, variables, patient, strict=True)) for patient in decoded])
    rows = np.broadcast_to(values.index.to_numpy()[:, None], shades.shape)

    traces = []
    for panel, across in enumerate(np.moveaxis(points, -1, 0)):
        up = np.arange(len(leading)) + _offsets(across, shades >= 0)
        covered = _covered(across, up, shades, _SPOTS_ACROSS // len(targets))
        for level, (colour, name) in enumerate(zip(SHADES, _SHADE_NAMES, strict=True)):
            members = (shades == level) & ~covered
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "xaxis": panel_axis(panel),
                    "x": across[members].round(2).tolist(),
                    "y": up[members].round(3).tolist(),
                    "customdata": rows[members].tolist(),
                    "text": hover[members].tolist(),
                    "hovertemplate": "%{text}<br>%{x:+.1f} points<extra></extra>",
                    "marker": {"color": colour, "size": 4.5},
                    "name": name,
                    "legendgroup": name,
                    "showlegend": panel == 0,
                }
            )
    count = sample_size(len(values), len(explanations))
    axis = {"title": {"text": f"SHAP, {POINTS}"}, "zeroline": True, "zerolinecolor": NEUTRAL}
    labels = [rising_label(variable) for variable in variables]
    data = pd.DataFrame(
        {
            "row": rows.ravel() + 1,
            "variable": np.tile([variable.label for variable in variables], len(values)),
            "value": decoded.ravel(),
            **{f"shap {t}": effects[:_SWARM, leading, i].ravel() for i, t in enumerate(targets)},
        }
    )
    return Chart(
        _in_panels(traces, f"Each variable's effect ({count})", labels, targets, axis, legend=True),
        "A dot is a patient, coloured by their value. Right of zero, the value raised their chance "
        "of the state named first. A value that is unknown has no effect, and no dot.",
        data[shades.ravel() >= 0],
    )


def importance_bars(
    sizes: pd.DataFrame, title: str, colours: Mapping[str, str] | None = None
) -> Chart:
    """`sizes` is mean |SHAP|, with a labelled row for each variable and a column for each panel."""
    shown = 100 * sizes.head(ROWS)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "xaxis": panel_axis(panel),
            "x": column.fillna(0).tolist(),
            "y": list(range(len(shown))),
            "text": ["no effect" if np.isnan(size) else f"{size:.1f}" for size in column],
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
            "marker": {"color": (colours or {}).get(str(heading), NEUTRAL)},
        }
        for panel, (heading, column) in enumerate(shown.items())
    ]
    axis = {"title": {"text": f"Mean |SHAP|, {POINTS}"}, "range": [0, 1.18 * shown.max(axis=None)]}
    return Chart(
        _in_panels(traces, title, list(shown.index), list(shown), axis, legend=False),
        "A bar is how far the variable moves a patient's estimate on average, in either direction.",
        sizes.rename_axis("variable").reset_index(),
    )


def shade(values: pd.Series, discrete: bool) -> np.ndarray:
    """Each value's position in `SHADES`, or -1 where it is unknown."""
    place = values / max(values.max(), 1) if discrete else (values.rank() - 0.5) / values.count()
    return (place * len(SHADES)).clip(upper=len(SHADES) - 1).fillna(-1).to_numpy(int)


def sample_size(drawn: int, of: int) -> str:
    return f"n = {of:,}" if drawn == of else f"a random {drawn:,} of {of:,}"


def _hover(variable: Variable, value: Value) -> str:
    return chart_text(f"{variable.label}: {variable.format(value)}")


def _offsets(across: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Dots that would overlap fan out to either side of their row."""
    bins = _binned(across, _BINS)
    offsets = np.zeros(across.shape)
    for row, (column, drawn) in enumerate(zip(bins.T, known.T, strict=True)):
        turn = pd.Series(column[drawn]).groupby(column[drawn]).cumcount().to_numpy()
        steps = (turn + 1) // 2 * (-1) ** turn
        offsets[drawn, row] = 0.4 * steps / max(np.abs(steps).max(initial=0), 5)
    return offsets


def _covered(across: np.ndarray, up: np.ndarray, shades: np.ndarray, spots: int) -> np.ndarray:
    """Dots under a later one, which only slow the browser. The legend can hide another shade."""
    spot = np.stack([_binned(across, spots), np.round(up * _SPOTS_IN_A_ROW), shades], axis=-1)
    return pd.DataFrame(spot.reshape(-1, 3)).duplicated(keep="last").to_numpy().reshape(up.shape)


def _binned(across: np.ndarray, bins: int) -> np.ndarray:
    return np.round(across / (np.ptp(across) or 1) * bins)


def _in_panels(
    traces: list[dict[str, Any]],
    title: str,
    labels: list[str],
    headings: Sequence[str],
    axis: dict[str, Any],
    *,
    legend: bool,
) -> go.Figure:
    height = (180 + 27 * len(labels)) if legend else (120 + 24 * len(labels))
    # To fit the margins itself, Plotly would draw every dot a second time.
    swarm = {"l": room_for(labels), "b": 104, "autoexpand": False}
    return figure(
        traces,
        title,
        height=height,
        margin={"l": 8, "r": 16, "t": 76, "b": 48} | (swarm if legend else {}),
        yaxis=row_axis(labels),
        hovermode="closest",
        **panels(headings, fixedrange=True, **axis),
        **(legend_below(height) if legend else {}),
    )
