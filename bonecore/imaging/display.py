"""Pixels prepared for the screen. Nothing here feeds a feature or a model."""

from dataclasses import dataclass, field

import cv2
import imagecodecs
import numpy as np

from bonecore.imaging.radiograph import Radiograph

PREVIEW_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Layer:
    """The film as unsigned 8- or 16-bit greys, each the mean of `step` x `step` file pixels."""

    greys: np.ndarray = field(repr=False)
    step: int

    @property
    def window(self) -> tuple[float, float]:
        """The greys to show as black and white, ignoring a few outliers such as a lead marker."""
        stride = max(1, max(self.greys.shape) // 256)
        black, white = np.percentile(self.greys[::stride, ::stride], (0.5, 99.8)).tolist()
        return black, max(white, black + 1)

    def deflated(self) -> bytes:
        """Half the size or less, and lossless: the steps from grey to grey, low bytes first."""
        steps = np.diff(self.greys.ravel(), prepend=self.greys.dtype.type(0))
        planes = steps.view(np.uint8).reshape(-1, steps.itemsize).T
        return bytes(imagecodecs.deflate_encode(planes.tobytes(), level=1))


def layers(image: Radiograph) -> list[Layer]:
    """A quick preview if the film is large, and then the film at full resolution and depth."""
    full = Layer(_greys(image.pixels), step=1)
    step = min(-(-max(image.pixels.shape) // PREVIEW_SIDE), *image.pixels.shape)
    if step == 1:
        return [full]
    width, height = image.width // step, image.height // step
    whole_blocks = full.greys[: height * step, : width * step]
    preview = cv2.resize(whole_blocks, (width, height), interpolation=cv2.INTER_AREA)
    return [Layer(preview, step), full]


def _greys(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype in (np.uint8, np.uint16):
        return pixels
    stretched = np.empty(pixels.shape, np.uint16)
    return cv2.normalize(
        pixels.astype(np.float32), stretched, 0, 65535, cv2.NORM_MINMAX, cv2.CV_16U
    )


def overlay_png(values: np.ndarray, *, fade: bool) -> bytes | None:
    """Colour a map from dark blue (lowest) to yellow (highest), or None if it is flat.

    Cells with no value (NaN) are transparent. With `fade` so are the low ones, as suits a map of
    attention, where low means "nothing here".
    """
    known = np.isfinite(values)
    if not known.any() or np.ptp(values[known]) == 0:
        return None
    share = np.where(known, values - values[known].min(), 0) / np.ptp(values[known])
    colours = cv2.applyColorMap(np.rint(255 * share).astype(np.uint8), cv2.COLORMAP_PLASMA)
    alpha = np.rint(255 * (np.sqrt(share) if fade else known)).astype(np.uint8)
    return cv2.imencode(".png", np.dstack([colours, alpha]))[1].tobytes()
