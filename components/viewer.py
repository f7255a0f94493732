"""The radiograph viewer: the server's half of assets/viewer.

Pixels travel over the tab's own connection, once per film. They never get a URL, so they are in no
shared cache and need no knowledge of where the app is mounted.
"""

import base64
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from bonecore.access import Access
from bonecore.errors import InputError
from bonecore.imaging.display import Layer, layers, overlay_png
from bonecore.imaging.radiograph import Point, Radiograph
from bonecore.imaging.roi import RADIUS_MM
from components.access import access

Edges = tuple[float, float, float, float]  # left, top, right, bottom, in file pixels

_KEY = "viewer"
_ASSETS = Path(__file__).parents[1] / "assets" / "viewer"


def _read(*names: str) -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)


_JS = _read("camera.js", "pixels.js", "marks.js", "gestures.js", "viewer.js", "main.js")
_canvas = st.components.v2.component(
    "radiograph_viewer", html=_read("viewer.html"), css=_read("viewer.css"), js=_JS
)
_courier = st.components.v2.component("radiograph_courier", js=_JS)


class Viewer:
    """One film on screen, with its scale and marks. Keep it in the tab's state."""

    def __init__(self, image: Radiograph, focus: Edges | None = None) -> None:
        self.image = self.as_opened = image
        self.roi: Point | None = None
        self.poles: tuple[Point, Point] | None = None
        self.placed_by_user = False
        self.scale_problem: str | None = None
        self._focus = focus
        self._unsure = False
        self.id = secrets.token_hex(8)
        self._revision = 0
        self._layers = layers(image)
        self._sent: set[int] = set()

    def propose(self, roi: Point | None, poles: tuple[Point, Point] | None, *, sure: bool) -> None:
        """Replace the marks in the browser, for the user to accept or move."""
        self.roi, self.poles, self._unsure = roi, poles, not sure
        self.placed_by_user = False
        self._revision += 1

    def accept(self) -> None:
        self.placed_by_user = True

    def calibrate(self, spacing_mm: float | tuple[float, float]) -> None:
        """Set the scale, or keep the old one and say why in `scale_problem`."""
        try:
            self.image, self.scale_problem = self.image.calibrated(spacing_mm), None
        except InputError as error:
            self.scale_problem = str(error)

    def show(self) -> None:
        """Draw the viewer with its quickest layer. Call `sharpen` once the results are out."""
        spacing = self.image.spacing_mm
        film = {
            "id": self.id,
            "revision": self._revision,
            "width": self.image.width,
            "height": self.image.height,
            "spacing": spacing and spacing._asdict(),
            "simulated": self.image.simulated,
            "focus": self._focus,
            "radius_mm": RADIUS_MM,
            "roi": self.roi,
            "poles": self.poles,
            "unsure": self._unsure and not self.placed_by_user,
            "sent": sorted(self._sent),
        }
        with st.container(gap=None):  # so that the courier's coming and going moves nothing
            _canvas(
                key=_KEY,
                data=film,
                on_marks_change=self._on("marks", self._take_marks),
                on_calibration_change=self._on(
                    "calibration", lambda scale: self.calibrate((scale["row"], scale["column"]))
                ),
                on_lost_change=self._on("lost", lambda _: self._sent.clear()),
            )
            self._send(self._layers[0])

    def sharpen(self) -> None:
        """Send the film at full resolution, unless the browser has it."""
        self._send(self._layers[-1])

    def overlay(self, name: str, values: np.ndarray, edges: Edges, *, fade: bool = False) -> bool:
        """Stretch a map over part of the film for this run, and say whether it shows anything."""
        png = overlay_png(values, fade=fade)
        if png:
            picture = base64.b64encode(png).decode()
            data = {"film": self.id, "name": name, "png": picture, "box": edges}
            _courier(key="viewer_overlay", data=data)
        return png is not None

    def _send(self, layer: Layer) -> None:
        if layer.step in self._sent:
            return
        height, width = layer.greys.shape
        # On this computer, packing takes longer than it saves. The first view never waits for it.
        deflated = layer is not self._layers[0] and access() is not Access.LOCAL
        header = {
            "film": self.id,
            "step": layer.step,
            "width": width,
            "height": height,
            "bytes": layer.greys.itemsize,
            "window": layer.window,
            "deflated": deflated,
        }
        greys = layer.deflated() if deflated else layer.greys.tobytes()
        packet = json.dumps(header).encode() + b"\n" + greys
        _courier(key=f"viewer_layer_{layer.step}", data=packet)
        self._sent.add(layer.step)

    def _on(self, event: str, take: Callable[[dict[str, Any]], None]) -> Callable[[], None]:
        def callback() -> None:
            report = st.session_state[_KEY].get(event)
            if report and report["film"] == self.id:  # not a late word on the previous film
                take(report)

        return callback

    def _take_marks(self, marks: dict[str, Any]) -> None:
        poles = marks["poles"]
        self.roi = Point(*marks["roi"])
        self.poles = poles and (Point(*poles[0]), Point(*poles[1]))
        self.placed_by_user = True
