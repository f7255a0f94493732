"""What the readers share: telling formats apart, the limits, and how a damaged file is reported."""

import logging
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import numpy as np

from bonecore.errors import InputError
from bonecore.imaging.radiograph import SPACING_RANGE_MM, Spacing

MAX_PIXELS = 60_000_000
MAX_FILE_BYTES = 500_000_000
MAX_READS = 300_000  # for a file's tags, chunks or strips; a radiograph takes a few thousand
MIN_SIDE = 16
SIGNATURE_BYTES = 132
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
TRUNCATED = "The file is truncated: it ends before its image does. Copy or export it again."

_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"BM")
# Without its preamble, DICOM starts with a tag of group 2 or 8, in either byte order.
_BARE_DICOM = (b"\x02\0\0\0", b"\x02\0\x01\0", b"\x08\0", b"\0\x08\0")


def identify(start: bytes) -> str:
    """The module that reads a file which starts with these bytes."""
    if start[128:132] == b"DICM" or start.startswith(_BARE_DICOM):
        return "dicom"
    if start.startswith(_PICTURES):
        return "picture"
    if start.startswith(b"NRRD"):
        return "volume"
    if not start:
        raise InputError("The file is empty. Copy or export it again.")
    if start.startswith(b"%PDF"):
        raise InputError("This is a PDF, such as a report, not a radiograph. Export the image.")
    if start.startswith(ZIP_SIGNATURES):
        raise InputError("This is a zip archive or an Office document, not a single radiograph.")
    raise InputError("This is not a radiograph in DICOM, PNG, JPEG, TIFF, BMP or NRRD format.")


@contextmanager
def plainly() -> Iterator[None]:
    """Keep parsers' warnings, logs and errors to ourselves, since they quote the header."""
    # Left in place afterwards: restoring them would expose a file that another thread is reading.
    warnings.filterwarnings("ignore", module=r"(pydicom|PIL|nrrd)\b")
    logging.getLogger("pydicom").disabled = True
    try:
        yield
    except InputError as error:
        raise error from None
    except Exception:  # a parser given damaged bytes can raise anything
        raise InputError(
            "The file is damaged or truncated, so its image cannot be decoded. "
            "Copy or export it again."
        ) from None


def rationed(file: IO[bytes]) -> IO[bytes]:
    """The file, ending after `MAX_READS`. A parser takes minutes to step through the zeros that an
    interrupted copy leaves, a few bytes at a time."""
    return cast("IO[bytes]", _Rationed(file))


class _Rationed:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._left = file, MAX_READS

    def read(self, size: int = -1) -> bytes:
        self._left -= 1
        return self._file.read(size) if self._left >= 0 else b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file holds more than the limit of {MAX_FILE_BYTES // 10**6} MB. "
            "One radiograph is usually under 50 MB."
        )


def check_dimensions(width: int, height: int, frames: int = 1) -> None:
    if frames > 1:
        raise InputError(
            f"This file holds {frames} frames or slices, like a CT series or a cine loop. "
            "A single radiograph is needed."
        )
    if width * height > MAX_PIXELS:
        raise too_many_pixels(f"{width} × {height} pixels")
    if min(width, height) < MIN_SIDE:
        raise InputError(f"The image is only {width} × {height} pixels. Is it an icon?")


def too_many_pixels(size: str) -> InputError:
    return InputError(
        f"The image is {size}, over the limit of {MAX_PIXELS // 10**6} million pixels. "
        "Crop it to the knee."
    )


def inflate(data: bytes, window_bits: int, limit: int = MAX_FILE_BYTES) -> bytes:
    """At most one byte more than `limit`, however far the data would expand."""
    return zlib.decompressobj(window_bits).decompress(data, limit + 1)


def plausible_spacing(row: float, column: float) -> Spacing | None:
    """None for zero and the like, and for the 1 mm that converters write for no scale."""
    low, high = SPACING_RANGE_MM
    usable = low <= row <= high and low <= column <= high and (row, column) != (1, 1)
    return Spacing(float(row), float(column)) if usable else None


def grey(rgb: np.ndarray) -> np.ndarray:
    """Luma, which leaves a grey-looking colour image's values as they are."""
    import cv2

    return cv2.cvtColor(np.ascontiguousarray(rgb[..., :3]), cv2.COLOR_RGB2GRAY)
