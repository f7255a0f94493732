"""Colours, number formats and the frame that every chart shares."""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go

# Blue, amber and wine: apart under colour blindness, of three lightnesses in greyscale, and
# visible on both themes.
_STATES = ("#3d8fd1", "#f0b93f", "#b5304f")
RAISES, LOWERS, NEUTRAL = "#d9622b", "#2a9d9f", "#8794a1"


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    """From the best state to the worst."""
    return dict(zip(classes, _STATES if len(classes) == 3 else _STATES[::2], strict=True))


def effect_colour(effect: float) -> str:
    return RAISES if effect > 0 else LOWERS


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def chart_text(text: str) -> str:
    """Plotly reads a label as HTML, and a user's column name may look like some."""
    return escape(text, quote=False)


def wrapped(text: str, width: int) -> str:
    """`chart_text` in lines of at most `width` characters, since Plotly cuts text off instead."""
    glued = text.replace("(n = ", "(n\xa0=\xa0")  # a count stays on one line
    lines = textwrap.wrap(glued, width, break_on_hyphens=False)
    return "<br>".join(map(chart_text, lines)).replace("\xa0", " ")


def figure(
    traces: Sequence[dict[str, Any]], title: str, *, height: int, **layout: Any
) -> go.Figure:
    """Traces and layout are plain nested dicts: Plotly's checked classes are 20 times slower."""
    frame = {
        "title": {"text": chart_text(title), "x": 0, "font": {"size": 15}},
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "showlegend": False,
        "template": {},
        "dragmode": False,
    }
    return go.Figure({"data": list(traces), "layout": frame | layout}, _validate=False)
