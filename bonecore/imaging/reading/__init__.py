"""Read a radiograph from DICOM, PNG, JPEG, TIFF, BMP or NRRD, whatever the file is called."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np

from bonecore.errors import InputError
from bonecore.imaging.radiograph import Radiograph
from bonecore.imaging.reading.formats import MAX_FILE_BYTES, check_file_size, identify, plainly

Source = str | os.PathLike[str] | bytes | BinaryIO


def read_radiograph(
    source: Source, spacing_mm: float | tuple[float, float] | None = None
) -> Radiograph:
    """The film's modality values with bone bright. `spacing_mm`, one number or (row, column),
    outranks any scale in the file."""
    data = file_contents(source)
    reader = import_module(f"{__name__}.{identify(data)}")
    with plainly():
        image: Radiograph = reader.read(data)
    pixels = image.pixels
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise InputError("Some of this image's pixels are not numbers. Export it again.")
    image = replace(image, pixels=np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("=")))
    return image if spacing_mm is None else image.calibrated(spacing_mm)


def file_contents(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        with opened(Path(source)) as file:
            check_file_size(Path(source).stat().st_size)
            return file_contents(file)
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        if source.seekable():
            source.seek(0)  # an upload is read again on every rerun of its page
        data = source.read(MAX_FILE_BYTES + 1)
    check_file_size(len(data))
    return data


@contextmanager
def opened(source: Path | bytes) -> Iterator[BinaryIO]:
    try:
        with source.open("rb") if isinstance(source, Path) else BytesIO(source) as file:
            yield file
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from None
