"""Over a network the film travels deflated, and the viewer must get back every grey."""

import numpy as np
import pytest

from benchmarks.dashboard import ROOT
from bonecore.imaging.display import Layer

UNPACK = """packet => new Promise((resolve) => {
    window.current = { redraw: () => resolve([...layer.greys]) };
    const layer = unpackLayer(new Uint8Array(packet));
})"""


@pytest.mark.parametrize("size", [1, 2])
def test_the_browser_inflates_a_film_to_its_very_greys(page, size):
    greys = np.random.default_rng(0).integers(256**size, size=(30, 41), dtype=f"u{size}")
    header = b'{"width": 41, "height": 30, "bytes": %d, "deflated": true}\n' % size
    page.add_script_tag(path=ROOT / "assets" / "viewer" / "pixels.js")
    packet = header + Layer(greys, step=1).deflated()
    assert page.evaluate(UNPACK, list(packet)) == greys.ravel().tolist()
