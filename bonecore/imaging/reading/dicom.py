"""DICOM: refuse what is not a radiograph, then decode to modality values with bone bright."""

import zlib
from io import BytesIO
from typing import IO

import numpy as np
import pydicom
from pydicom import Dataset, uid
from pydicom.pixels import apply_color_lut, apply_modality_lut, pixel_array

from bonecore.errors import InputError
from bonecore.imaging.radiograph import PHANTOM_MAKER, Radiograph
from bonecore.imaging.reading import codecs
from bonecore.imaging.reading.formats import (
    MAX_FILE_BYTES,
    TRUNCATED,
    check_dimensions,
    check_file_size,
    grey,
    inflate,
    rationed,
)
from bonecore.imaging.reading.tags import number, scale, scanner, study_date, subject

_OTHER_MODALITIES = {
    "CT": "part of a CT series",
    "MR": "part of an MR series",
    "PT": "part of a PET series",
    "NM": "a nuclear medicine scan",
    "US": "an ultrasound image",
    "BMD": "a DXA scan or report",
    "SEG": "a segmentation",
    "SR": "a structured report",
    "DOC": "a report or other document",
    "KO": "a list of key images",
    "PR": "a saved display setting",
}
_BARE_SYNTAXES: dict[tuple, uid.UID] = {  # by (implicit VR, little endian)
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}
_GROUP_LENGTH = slice(140, 144)


def read(data: bytes) -> Radiograph:
    dataset = parse(BytesIO(data), with_pixels=True)
    spacing, source = scale(dataset)
    return Radiograph(
        _bone_bright(_stored(dataset), dataset),
        spacing,
        source,
        subject(dataset),
        simulated=scanner(dataset) == PHANTOM_MAKER,
        scanner=scanner(dataset),
        taken=study_date(dataset),
    )


def parse(file: IO[bytes], *, with_pixels: bool) -> Dataset:
    """The data set, if its header is that of one radiograph within the limits."""
    plain = rationed(_inflated(file))
    dataset = pydicom.dcmread(plain, force=True, stop_before_pixels=not with_pixels)

    kind = uid.UID(
        dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID", "")
    )
    if kind == uid.MediaStorageDirectoryStorage:
        raise InputError("This is a DICOMDIR, the index of an export. Open its folder or its zip.")
    if other := _OTHER_MODALITIES.get(str(dataset.get("Modality"))):
        raise InputError(f"This DICOM file is {other}, not a radiograph.")
    if "Columns" not in dataset:
        if kind.keyword and "Image" not in kind.name:
            raise InputError("This DICOM file is a report or other record, and holds no image.")
        raise InputError(TRUNCATED)
    frames = int(number(dataset, "NumberOfFrames") or 1)
    check_dimensions(dataset.Columns, dataset.Rows, frames)
    return dataset


def _inflated(file: IO[bytes]) -> IO[bytes]:
    """A deflated file as a plain one, since pydicom inflates and parses without a limit."""
    deflated, plain = (
        syntax.encode()
        for syntax in (uid.DeflatedExplicitVRLittleEndian, uid.ExplicitVRLittleEndian)
    )
    file.seek(0)
    start = file.read(1024)
    file.seek(0)
    if deflated not in start:
        return file
    meta = file.read(_GROUP_LENGTH.stop + int.from_bytes(start[_GROUP_LENGTH], "little"))
    contents = inflate(file.read(MAX_FILE_BYTES), -zlib.MAX_WBITS)
    check_file_size(len(contents))
    return BytesIO(meta.replace(deflated, plain.ljust(len(deflated), b"\0")) + contents)


def _stored(dataset: Dataset) -> np.ndarray:
    if not dataset.file_meta.get("TransferSyntaxUID"):
        dataset.file_meta.TransferSyntaxUID = _BARE_SYNTAXES[dataset.original_encoding]
    syntax = dataset.file_meta.TransferSyntaxUID
    encoded = dataset.get("PixelData") or dataset.get("FloatPixelData")
    if not encoded:
        raise InputError(TRUNCATED)
    if dataset.SamplesPerPixel not in (1, 3):
        raise InputError("This DICOM image is neither grey nor three-colour. Is it damaged?")
    if syntax in codecs.DECODER_DEPENDENCIES:
        return pixel_array(dataset, index=0, decoding_plugin=codecs.PLUGIN)
    if syntax not in uid.UncompressedTransferSyntaxes:
        raise InputError(
            "This DICOM file uses a video or private compression. Export it uncompressed."
        )
    if len(encoded) * 8 < dataset.Rows * dataset.Columns * dataset.BitsAllocated:
        raise InputError(TRUNCATED)
    return pixel_array(dataset, index=0)


def _bone_bright(stored: np.ndarray, dataset: Dataset) -> np.ndarray:
    """The display window (VOI) is never applied. Inversion mirrors the range that the file can
    hold, not the range it uses, so a MONOCHROME1 file gives its MONOCHROME2 twin's values."""
    photometric = dataset.PhotometricInterpretation
    if photometric == "PALETTE COLOR":
        return grey(apply_color_lut(stored, dataset))
    if stored.ndim == 3:
        return grey(stored)
    # These two say the same thing, so together they still invert once.
    inverted = photometric == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE"
    if stored.dtype.kind == "f":
        return -stored if inverted else stored

    bits, signed = dataset.BitsStored, dataset.PixelRepresentation == 1
    least = -(2 ** (bits - 1)) if signed else 0
    if dataset.get("ModalityLUTSequence") and bits <= 16:
        table = apply_modality_lut(np.arange(least, least + 2**bits), dataset)
        if inverted:
            table = table.max() - table + table.min()
        return table[stored.astype(np.int32) - least if signed else stored]

    if inverted:
        stored = ~stored if signed else (2**bits - 1) - stored
    slope, intercept = (
        number(dataset, "RescaleSlope") or 1,
        number(dataset, "RescaleIntercept") or 0,
    )
    return stored if (slope, intercept) == (1, 0) else stored * float(slope) + intercept
