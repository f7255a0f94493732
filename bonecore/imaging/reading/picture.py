"""PNG, JPEG, TIFF and BMP. Their dots per inch describe a printout, so they carry no scale."""

from io import BytesIO
from itertools import islice

import numpy as np
from PIL import Image, ImageOps, ImageSequence, TiffImagePlugin

from bonecore.imaging.radiograph import Radiograph
from bonecore.imaging.reading.formats import check_dimensions, grey, rationed, too_many_pixels

_WHITE_IS_ZERO = 0
_MOST_PAGES_COUNTED = 2000


def read(data: bytes) -> Radiograph:
    # Pillow decodes a run-length BMP's very pixels a byte at a time.
    file = BytesIO(data) if data.startswith(b"BM") else rationed(BytesIO(data))
    try:
        picture = Image.open(file, formats=("PNG", "JPEG", "TIFF", "BMP"))
    except Image.DecompressionBombError:
        raise too_many_pixels("far too large") from None
    tiff = isinstance(picture, TiffImagePlugin.TiffImageFile)
    check_dimensions(*picture.size, frames=_full_size_pages(picture) if tiff else 1)
    deep_colour = len(picture.getbands()) > 1 and ";16" in str(picture.tile[0].args)
    white_is_zero = (
        tiff and picture.getexif().get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    )
    picture.draft("L", None)  # a colour JPEG's luma is stored apart, and is all that is needed
    ImageOps.exif_transpose(picture, in_place=True)

    if deep_colour:  # Pillow would keep only 8 of the 16 bits
        import cv2

        flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB
        return Radiograph(grey(np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), flags))))
    if picture.mode.startswith(("I", "F")):
        pixels = np.array(picture)
        # Pillow inverts by itself only up to 8 bits.
        return Radiograph(~pixels if white_is_zero and pixels.dtype.kind == "u" else pixels)
    return Radiograph(np.array(picture.convert("L")))


def _full_size_pages(picture: Image.Image) -> int:
    """A scanner's thumbnail page does not make a TIFF a stack."""
    sizes = [page.size for page in islice(ImageSequence.Iterator(picture), _MOST_PAGES_COUNTED)]
    picture.seek(0)
    return sizes.count(sizes[0])
