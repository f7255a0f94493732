"""Sankeys: from variables to states, and from patients' risk to their measured state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bonecore.charts.chart import POINTS, Chart, label, room_for, sentence
from bonecore.charts.style import (
    LOWERS,
    NEUTRAL,
    RAISES,
    chart_text,
    class_colours,
    figure,
    translucent,
)
from bonecore.clinical.variable import Variable
from bonecore.explain.flows import Flows

_VARIABLES = 13
_CLEAR_DIRECTION = 0.3  # the correlation of value and effect from which a direction is drawn
_DIRECTIONS = {"raises": RAISES, "lowers": LOWERS, "mixed": NEUTRAL}
_KEY = "A higher value, or yes:   " + "   ".join(
    f'<span style="color:{colour}">■</span> {words}'
    for words, colour in (
        ("likelier", RAISES),
        ("less likely", LOWERS),
        ("no one direction", NEUTRAL),
    )
)
_HEIGHT, _TOP, _BOTTOM, _GAP = 430, 58, 26, 12


@dataclass(frozen=True)
class _Node:
    column: int
    text: str
    colour: str = NEUTRAL


@dataclass(frozen=True)
class _Link:
    source: str
    target: str
    width: float
    colour: str


def variable_sankey(
    flows: Flows, variables: Sequence[Variable], classes: Sequence[str], pair: str | None = None
) -> Chart:
    """To every state or, for a pair, to the one of its two that higher values point to."""
    data = _directed(flows, variables, [pair] if pair else classes)
    colours = class_colours(classes)
    names = list(data["variable"].unique())
    named = names if len(names) <= _VARIABLES else names[: _VARIABLES - 1]
    others = f"{len(names) - len(named)} others"
    bands = data.assign(variable=data["variable"].where(data["variable"].isin(named), others))
    if pair:
        worse, better = pair.split(" vs ")
        bands["state"] = bands["direction"].map({"raises": worse, "lowers": better, "mixed": ""})
        title = f"What tells {worse} from {better}"
        heading = "Higher or yes points to"
        how, key = 'A band runs to the state that a higher value, or "yes", points to.', ""
    else:
        title, heading = "Which variables move the chance of each state", "State"
        how, key = "Its colour gives the direction.", _KEY

    nodes = {f"<{name}": _Node(0, name) for name in bands["variable"]}
    nodes |= {f">{state}": _Node(1, sentence(state), colours[state]) for state in classes}
    nodes[">"] = _Node(1, "No one direction")
    summed = bands.groupby(["variable", "state", "direction"], sort=False)["mean_abs_shap"].sum()
    links = [
        _Link(f"<{name}", f">{state}", 100 * width, _band_colour(direction, state, pair, colours))
        for (name, state, direction), width in summed.items()
    ]
    headings = (f"Mean |SHAP|, {POINTS}", heading)
    return Chart(
        _sankey(nodes, links, headings, f"{title} (n = {flows.patients:,})", ".1f", key),
        f"The wider a band, the more the variable moves the estimate. {how}",
        data,
    )


def patient_sankey(routes: pd.DataFrame, classes: Sequence[str]) -> Chart:
    """`routes` has an ordered categorical column for each stage, and a row for each patient."""
    colours = class_colours(classes)
    nodes = {
        f"{column} {level}": _Node(column, sentence(level), colours.get(level, NEUTRAL))
        for column, stage in enumerate(routes)
        for level in routes[stage].cat.categories
    }
    links = [
        _Link(f"{column} {start}", f"{column + 1} {end}", count, colours.get(end, NEUTRAL))
        for column in range(routes.shape[1] - 1)
        for (start, end), count in routes.iloc[:, column : column + 2].value_counts().items()
        if count
    ]
    counts = routes.value_counts(sort=False).rename("patients").reset_index().query("patients > 0")
    return Chart(
        _sankey(nodes, links, list(routes), f"Where patients go (n = {len(routes):,})", ",.0f"),
        "A band is as wide as its number of patients, and has the colour of the state it ends in.",
        counts,
    )


def _directed(flows: Flows, variables: Sequence[Variable], targets: Sequence[str]) -> pd.DataFrame:
    by_name = {variable.name: variable for variable in variables}
    rows = []
    for (name, target), width in flows.widths(targets).stack().items():
        variable, correlation = by_name[name], flows.direction[target][name]
        # Three or more levels have no higher or lower.
        clear = abs(correlation) >= _CLEAR_DIRECTION and len(variable.levels) <= 2
        direction = ("raises" if correlation > 0 else "lowers") if clear else "mixed"
        rows.append((rising_label(variable), target, width, direction))
    return pd.DataFrame(rows, columns=["variable", "state", "mean_abs_shap", "direction"])


def rising_label(variable: Variable) -> str:
    """The label, which for a two-level category names the level that counts as higher."""
    two = len(variable.levels) == 2
    return f"{variable.label}: {variable.levels[1]}" if two else variable.label


def _band_colour(direction: str, state: str, pair: str | None, colours: Mapping[str, str]) -> str:
    return colours.get(state, NEUTRAL) if pair else _DIRECTIONS[direction]


def _sankey(
    nodes: Mapping[str, _Node],
    links: list[_Link],
    headings: Sequence[str],
    title: str,
    form: str,
    key: str = "",
) -> go.Figure:
    """Nodes keep their order, and their labels stand clear of the bands."""
    table = pd.DataFrame([vars(node) for node in nodes.values()], index=list(nodes))
    bands = pd.DataFrame([vars(link) for link in links])
    ends = pd.concat([bands.groupby(end)["width"].sum() for end in ("source", "target")], axis=1)
    table = table.assign(size=ends.max(axis=1)).query("size > 0")
    table["x"] = (table["column"] / (len(headings) - 1)).clip(0.005, 0.995)
    table["y"] = _centres(table["column"], table["size"])
    table["label"] = [f"{n.text}  {n.size:{form}}" for n in table.itertuples()]

    def beside(column: int) -> dict[str, object]:
        return {"xanchor": "left", "xshift": 10} if column else {"xanchor": "right", "xshift": -10}

    notes = [
        label(f"{chart_text(n.text)}  <b>{n.size:{form}}</b>", n.x, 1 - n.y, **beside(n.column))
        for n in table.itertuples()
    ]
    for column, heading in enumerate(headings):
        x = column / (len(headings) - 1)
        notes.append(label(f"<i>{chart_text(heading)}</i>", x, 1, yanchor="bottom", yshift=4))
    notes.append(label(key or " ", 0.5, 0, yanchor="top", yshift=-4))
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": form,
        # The nodes' own labels serve the hover box alone.
        "textfont": {"color": "rgba(0,0,0,0)", "shadow": "none", "size": 1},
        "node": {
            "label": [chart_text(text) for text in table["text"]],
            "color": list(table["colour"]),
            "x": list(table["x"]),
            "y": list(table["y"]),
            "pad": _GAP,
            "thickness": 12,
            "line": {"width": 0},
            "hoverinfo": "none",
        },
        "link": {
            "source": table.index.get_indexer(bands["source"]).tolist(),
            "target": table.index.get_indexer(bands["target"]).tolist(),
            "value": list(bands["width"]),
            "color": [translucent(colour, 0.45) for colour in bands["colour"]],
            "hovertemplate": "%{source.label} → %{target.label}",
        },
    }
    left, right = (
        max(100, room_for(table.loc[table["column"] == column, "label"].tolist()))
        for column in (0, len(headings) - 1)
    )
    margin = {"l": left, "r": right, "t": _TOP, "b": _BOTTOM}
    return figure([trace], title, height=_HEIGHT, margin=margin, annotations=notes)


def _centres(columns: pd.Series, sizes: pd.Series) -> pd.Series:
    """Each node's middle, from the top, at the scale that Plotly gives the fullest column."""
    gap = _GAP / (_HEIGHT - _TOP - _BOTTOM)
    count, total = (sizes.groupby(columns).transform(how) for how in ("size", "sum"))
    scale = ((1 - gap * (count - 1)) / total).min()
    spacing = (1 - scale * total) / np.maximum(count - 1, 2)
    spare = 1 - scale * total - spacing * (count - 1)
    above = sizes.groupby(columns).cumsum() - sizes / 2
    return spare / 2 + scale * above + spacing * sizes.groupby(columns).cumcount()
