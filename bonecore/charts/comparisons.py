"""Variables' ranks between two targets, the three methods together, and the groups' profiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bonecore.charts.chart import POINTS, Chart, legend_below, panels, row_axis, sentence
from bonecore.charts.importance import ROWS
from bonecore.charts.style import LOWERS, NEUTRAL, RAISES, chart_text, figure, translucent, wrapped
from bonecore.clinical.wording import points
from bonecore.explain.ranks import RESAMPLES

_RANKED = 12


def rank_chart(
    shifts: pd.DataFrame, targets: tuple[str, str], colours: Sequence[str], count: str
) -> Chart:
    """`shifts` is from `rank_shifts`, under the variables' labels."""
    best = shifts[["first", "second"]].min(axis=1)
    shown = shifts[best.rank(method="first") <= _RANKED]
    rows = np.arange(len(shown))
    traces = [
        _intervals(shown, name, rows + offset, {"color": colour, "symbol": symbol})
        | {"name": chart_text(sentence(target))}
        for name, target, colour, symbol, offset in zip(
            ("first", "second"), targets, colours, ("circle", "diamond"), (-0.15, 0.15), strict=True
        )
    ]
    sure = np.sign(shown["rise_low"]) + np.sign(shown["rise_high"])
    for members, colour in ((sure == 2, RAISES), (sure == -2, LOWERS), (sure.abs() < 2, NEUTRAL)):
        look = {"color": colour, "symbol": "square-open" if colour == NEUTRAL else "square"}
        shift = _intervals(shown[members], "rise", rows[members], look)
        traces.append(shift | {"xaxis": "x2", "showlegend": False})
    height = 166 + 28 * len(shown)
    layout = panels(["Rank by mean |SHAP|", "Shift in rank"], fixedrange=True, tickformat="d")
    last = shown[["first_high", "second_high"]].max(axis=None)
    reach = shown[["rise_low", "rise_high"]].abs().max(axis=None) + 1
    layout["xaxis"] |= {
        "title": {"text": "1 is the most important"},
        "range": [0.4, last + 0.6],
        "tick0": 1,
        "dtick": 1 + last // 8,
        "showgrid": True,
    }
    layout["xaxis2"] |= {
        "title": {"text": wrapped(f"Places gained in {targets[1]}", 30)},
        "range": [-reach, reach],
        "dtick": 1 + reach // 6,
        "zeroline": True,
        "zerolinecolor": NEUTRAL,
    }
    chart = figure(
        traces,
        f"How the ranking of the variables shifts ({count})",
        height=height,
        margin={"l": 8, "r": 16, "t": 62, "b": 96},
        yaxis=row_axis(list(shown.index)),
        **layout,
        **legend_below(height),
    )
    how = (
        f"Lines are 95% intervals from {RESAMPLES:,} resamples of the patients, and a filled "
        "square is a shift whose interval excludes zero. The model is not refitted: they show how "
        "sure its ranking is in this cohort, not how another training sample would rank."
    )
    return Chart(chart, how, shifts.rename_axis("variable").reset_index())


def methods_chart(table: pd.DataFrame, title: str, how_to_read: str) -> Chart:
    """A labelled row a variable, with `shap`, `lime` and perhaps `odds_ratio` and its ends."""
    rows, odds = np.arange(len(table)), "odds_ratio" in table
    headings = ["SHAP", "LIME", "Odds ratio"][: 2 + odds]
    layout = panels(headings, fixedrange=True)
    traces: list[dict[str, Any]] = []
    for name, axis, words in (("shap", "", "|SHAP|"), ("lime", "2", "|weight|")):
        bar = {"type": "bar", "orientation": "h", "marker": {"color": NEUTRAL}, "hoverinfo": "x"}
        traces.append(bar | {"x": list(100 * table[name]), "y": rows.tolist(), "xaxis": f"x{axis}"})
        layout[f"xaxis{axis}"] |= {
            "title": {"text": f"Mean {words},<br>{POINTS}"},
            "showgrid": True,
        }
    if odds:
        for members, colour in (
            (table["odds_ratio"] > 1, RAISES),
            (table["odds_ratio"] <= 1, LOWERS),
        ):
            ratios = _intervals(table[members], "odds_ratio", rows[members], {"color": colour})
            traces.append(ratios | {"xaxis": "x3", "hovertemplate": "%{x:.2f}<extra></extra>"})
        ticks = [0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100]
        layout["xaxis3"] |= {
            "type": "log",
            "tickvals": ticks,
            "title": {"text": "Per SD, or for yes"},
        }
        no_effect = {"xref": "x3", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1}
        layout["shapes"] = [no_effect | {"type": "line", "line": {"color": NEUTRAL, "width": 1}}]
    chart = figure(
        traces,
        title,
        height=136 + 28 * len(table),
        margin={"l": 8, "r": 16, "t": 62, "b": 64},
        yaxis=row_axis(list(table.index)),
        **layout,
    )
    return Chart(chart, how_to_read, table.rename_axis("variable").reset_index())


def group_profiles(effects: pd.DataFrame, title: str) -> Chart:
    """`effects` is mean SHAP, with a labelled row for each variable and a column for each group."""
    shown = effects.iloc[np.argsort(-effects.abs().max(axis=1).to_numpy())[:ROWS]]
    reach = float(shown.abs().max(axis=None)) or 1.0
    # Cells are drawn as bars, since Plotly puts a heat map into an SVG as a bitmap.
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "orientation": "h",
            "base": position - 0.49,
            "x": [0.98] * len(column),
            "y": list(range(len(column))),
            "width": 0.92,
            "text": [points(effect) for effect in column],
            "textposition": "none",
            "hoverinfo": "skip",
            "marker": {"color": [_tint(effect / reach) for effect in column], "line": {"width": 0}},
        }
        for position, (_, column) in enumerate(shown.items())
    ]
    notes = [
        {"x": position, "y": row, "text": text, "showarrow": False}
        for position, trace in enumerate(traces)
        for row, text in enumerate(trace["text"])
    ]
    columns = {"tickvals": list(range(shown.shape[1])), "ticktext": list(shown), "side": "top"}
    chart = figure(
        traces,
        title,
        height=90 + 28 * len(shown),
        margin={"l": 8, "r": 8, "t": 72, "b": 8},
        barmode="overlay",
        annotations=notes,
        xaxis=columns | {"fixedrange": True, "zeroline": False, "showgrid": False},
        yaxis=row_axis(list(shown.index)),
    )
    how = f"Mean SHAP in {POINTS}: orange raises the group's chance, and teal lowers it."
    return Chart(chart, how, effects.rename_axis("variable").reset_index())


def _tint(strength: float) -> str:
    return translucent(RAISES if strength > 0 else LOWERS, round(0.75 * abs(strength), 3))


def _intervals(
    table: pd.DataFrame, name: str, rows: np.ndarray, marker: dict[str, str]
) -> dict[str, Any]:
    """The column `name`, with lines from `name_low` to `name_high`."""
    return {
        "type": "scatter",
        "mode": "markers",
        "x": table[name].tolist(),
        "y": rows.tolist(),
        "error_x": {
            "array": (table[f"{name}_high"] - table[name]).tolist(),
            "arrayminus": (table[name] - table[f"{name}_low"]).tolist(),
            "color": marker["color"],
            "width": 0,
        },
        "marker": marker | {"size": 9},
        "hoverinfo": "x",
    }
