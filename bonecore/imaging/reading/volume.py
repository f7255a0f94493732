"""NRRD: a 2-D image, or the one-slice volume that 3D Slicer saves."""

import math
import zlib
from io import BytesIO
from typing import Any

import nrrd
import numpy as np

from bonecore.errors import InputError
from bonecore.imaging.radiograph import Placement, Radiograph
from bonecore.imaging.reading.formats import check_dimensions, grey, inflate, plausible_spacing

_COLOUR_KINDS = {"vector", "RGB-color", "RGBA-color", "3-color", "4-color"}
_MAX_HEADER_BYTES = 200_000
_MM_PER_UNIT = {"cm": 10, "m": 1000, "um": 0.001, "microns": 0.001}


def read(data: bytes) -> Radiograph:
    file = BytesIO(data)
    header = nrrd.read_header(start := BytesIO(data[:_MAX_HEADER_BYTES]))
    file.seek(start.tell())
    if "data file" in header or "datafile" in header:
        raise InputError("This NRRD header keeps its pixels in another file. Save it as one .nrrd.")
    colour = header.get("kinds", [""])[0] in _COLOUR_KINDS
    sizes = header["sizes"].tolist()[colour:]
    plane = [axis for axis, size in enumerate(sizes) if size > 1]
    width, height, *slices = [sizes[axis] for axis in plane] + [1, 1]
    check_dimensions(width, height, frames=math.prod(slices))

    if header["encoding"] in ("gzip", "gz"):
        widest = width * height * 8
        file = BytesIO(inflate(file.read(), 16 + zlib.MAX_WBITS, widest))
    elif header["encoding"] != "raw":
        raise InputError("This NRRD is neither raw nor gzip-compressed. Save it again as either.")
    pixels = nrrd.read_data({**header, "encoding": "raw"}, file, index_order="C")
    pixels = grey(pixels.reshape(height, width, -1)) if colour else pixels.reshape(height, width)

    if "space directions" in header:
        steps = np.array(header["space directions"][colour:])[plane]
        lengths, units = np.linalg.norm(steps, axis=1), header.get("space units")
        placement = _placement(header, steps / lengths[:, None])
    else:
        lengths = np.array(header.get("spacings", [0] * header["dimension"]))[colour:][plane]
        units, placement = header.get("units"), None
    column, row = lengths * _MM_PER_UNIT.get(units[-1] if units else "mm", 1)
    spacing = plausible_spacing(row, column)
    return Radiograph(pixels, spacing, "NRRD spacing" if spacing else None, placement=placement)


def _placement(header: dict[str, Any], axes: np.ndarray) -> Placement | None:
    """None where the image lies as a plain 2-D one would."""
    dimensions = axes.shape[1]
    origin = np.array(header.get("space origin", np.zeros(dimensions)))
    if header.get("space") in ("right-anterior-superior", "RAS"):
        origin, axes = origin * (-1, -1, 1), axes * (-1, -1, 1)
    if not origin.any() and np.array_equal(axes, np.eye(2, dimensions)):
        return None
    return Placement(*(tuple(vector.tolist()) for vector in (origin, *axes)))
