"""The patellar paper's region of interest: a circle 15 mm across."""

import math
from dataclasses import dataclass

import numpy as np

from bonecore.errors import InputError
from bonecore.imaging.radiograph import Point, Radiograph, Spacing

DIAMETER_MM = 15.0
RADIUS_MM = DIAMETER_MM / 2
# A pixel exactly on the edge belongs to the ROI, even if its spacing was stored in 32 bits.
_REACH_MM = RADIUS_MM * (1 + 1e-7)


@dataclass(frozen=True, eq=False)
class Roi:
    """The smallest box around the circle, in file pixels, and which of its pixels are inside."""

    rows: slice
    columns: slice
    inside: np.ndarray

    def mask(self, image: Radiograph) -> np.ndarray:
        """Ones inside the ROI and zeros outside, in the shape of the whole film."""
        mask = np.zeros(image.pixels.shape, np.uint8)
        mask[self.rows, self.columns] = self.inside
        return mask


def required_spacing(image: Radiograph) -> Spacing:
    if image.spacing_mm is None:
        raise InputError(
            f"This image has no scale, so a {DIAMETER_MM:g} mm circle cannot be drawn on it. "
            "Give the pixel spacing in mm; knee radiographs usually have 0.1-0.2 mm a pixel."
        )
    return image.spacing_mm


def circular_roi(image: Radiograph, center: tuple[float, float]) -> Roi:
    """Every pixel whose centre lies within 7.5 mm of `center` (x, y), edge included."""
    spacing = required_spacing(image)
    x, y = map(float, center)
    if 0 <= x <= image.width - 1 and 0 <= y <= image.height - 1:
        rows, columns = _within_reach(y, spacing.row), _within_reach(x, spacing.column)
        distance = np.hypot((rows[:, None] - y) * spacing.row, (columns - x) * spacing.column)
        inside = distance <= _REACH_MM
        used_rows, used_columns = inside.any(axis=1), inside.any(axis=0)
        top, bottom = rows[used_rows][[0, -1]].tolist()
        left, right = columns[used_columns][[0, -1]].tolist()
        if top >= 0 and left >= 0 and bottom < image.height and right < image.width:
            box = inside[np.ix_(used_rows, used_columns)]
            return Roi(slice(top, bottom + 1), slice(left, right + 1), box)
    raise InputError(
        f"The {DIAMETER_MM:g} mm ROI at ({x:g}, {y:g}) falls outside the image, which is "
        f"{image.width} × {image.height} pixels. Keep its centre at least {RADIUS_MM:g} mm "
        "from every edge, and check the scale."
    )


def roi_between(upper_pole: tuple[float, float], lower_pole: tuple[float, float]) -> Point:
    """Where the patella's middle and lower thirds meet."""
    (upper_x, upper_y), (lower_x, lower_y) = upper_pole, lower_pole
    return Point((upper_x + 2 * lower_x) / 3, (upper_y + 2 * lower_y) / 3)


def _within_reach(middle: float, spacing: float) -> np.ndarray:
    reach = _REACH_MM / spacing
    return np.arange(math.floor(middle - reach), math.ceil(middle + reach) + 1)
