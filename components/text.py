"""Text that must stay text."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, icons and emoji after Markdown's escapes are undone. A word joiner,
# which has no width, keeps it from recognising them.
_MAGIC = re.compile(r":(?=[\w/+-])|@(?=\w)|(?<=www)\.", re.IGNORECASE)
_BRACKETED_FIGURES = re.compile(r"\((?:n = )?[-+−\d][-+−\d.,% tof]*\)")


def plain(text: str) -> str:
    """For the labels and messages that Streamlit reads as Markdown."""
    return _PUNCTUATION.sub(r"\\\g<0>", _MAGIC.sub("\\g<0>\u2060", text))


def text_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A small table of finished strings. The first column names the row."""

    def line(tag: str, cells: Sequence[str]) -> str:
        unbroken = (_BRACKETED_FIGURES.sub(r"<span>\g<0></span>", escape(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in unbroken)}</tr>"

    body = "".join(line("td", row) for row in rows)
    table = f'<table class="bc-table"><thead>{line("th", columns)}</thead>{body}</table>'
    st.html(f'<div class="bc-scrolls">{table}</div>')
