"""A report as one HTML file that opens offline and asks nothing of any server."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import plotly.graph_objects as go
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from bonecore.bundles.card import Table
from bonecore.charts.chart import PAPER, Chart

type Block = str | Table | Chart | go.Figure  # a string is a paragraph of plain text

# The browser itself refuses any request that the page might make.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2733; max-width: 1040px; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae0; break-after: avoid }
figure { margin: 1.5rem 0; break-inside: avoid }
figcaption { color: #5b6773; font-size: 0.9rem; margin-top: 0.4rem }
table { width: 100%; border-collapse: collapse; font-size: 13px;
  font-variant-numeric: tabular-nums }
caption { text-align: left; font-size: 15px; font-weight: 600 }
th, td { text-align: left; vertical-align: top; padding: 0.25rem 0.6rem 0.25rem 0;
  border-bottom: 1px solid #e6e9ed; white-space: pre-wrap }
"""
_DRAW = """
for (const source of document.querySelectorAll("script.figure")) {
  const { data, layout } = JSON.parse(source.textContent);
  Plotly.newPlot(source.previousElementSibling, data, { ...layout, template }, {
    responsive: true,
    displaylogo: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { format: "svg" },
  });
}
"""


@dataclass(frozen=True)
class Section:
    heading: str  # may be empty, for the lines under the title
    blocks: Sequence[Block]


def offline_html(title: str, sections: Iterable[Section]) -> bytes:
    body = "".join(
        (f"<h2>{escape(section.heading)}</h2>" if section.heading else "")
        + "".join(map(_block, section.blocks))
        for section in sections
        if section.blocks
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>"
        f"<body><h1>{escape(title)}</h1>{body}<script>{get_plotlyjs()}</script>"
        f"<script>const template = {json.dumps(PAPER)};{_DRAW}</script></body></html>"
    ).encode()


def _block(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"
    if isinstance(block, Table):
        rows = _row("th", block.columns) + "".join(_row("td", row) for row in block.rows)
        table = f"<table><caption>{escape(block.title)}</caption>{rows}</table>"
        return _captioned(table, block.note)
    if isinstance(block, Chart):
        return _captioned(_plot(block.figure), block.how_to_read)
    return _captioned(_plot(block), "")


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _plot(figure: go.Figure) -> str:
    # Plotly's JSON spells out "<" and "/", so no label can close the script.
    source = to_json_plotly(figure.to_dict())
    return f'<div></div><script class="figure" type="application/json">{source}</script>'


def _captioned(content: str, caption: str) -> str:
    return f"<figure>{content}<figcaption>{escape(caption)}</figcaption></figure>"
