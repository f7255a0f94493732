import logging
import traceback
import zipfile
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

from bonecore.errors import InputError
from bonecore.imaging import films
from bonecore.imaging.films import list_films
from bonecore.imaging.radiograph import Subject
from bonecore.imaging.reading import read_radiograph

_rows, _columns = np.mgrid[:48, :64]
DEEP = (2000 + 1200 * np.sin(_rows / 7) + 11 * _columns).astype(np.uint16)
GREY = (DEEP >> 4).astype(np.uint8)
RGB = np.dstack([GREY] * 3)
ENCODERS = {
    uid.JPEGLosslessSV1: lambda a: imagecodecs.jpeg8_encode(a, lossless=True, bitspersample=12),
    uid.JPEGLSLossless: imagecodecs.jpegls_encode,
    uid.JPEG2000Lossless: lambda a: imagecodecs.jpeg2k_encode(a, codecformat="j2k"),
    uid.JPEGExtended12Bit: lambda a: imagecodecs.jpeg8_encode(a, level=100, bitspersample=12),
    uid.JPEGBaseline8Bit: lambda a: imagecodecs.jpeg8_encode(a, level=100, subsampling="422"),
}
LOSSLESS = [
    uid.ImplicitVRLittleEndian,
    uid.ExplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    uid.DeflatedExplicitVRLittleEndian,
    uid.RLELossless,
    uid.JPEGLosslessSV1,
    uid.JPEGLSLossless,
    uid.JPEG2000Lossless,
]


def dicom(pixels=DEEP, syntax=uid.ExplicitVRLittleEndian, *, bare=False, **tags):
    dataset = Dataset()
    dataset.SOPClassUID = uid.ComputedRadiographyImageStorage
    dataset.SOPInstanceUID, dataset.Modality = "1.2.3", "CR"
    photometric = "RGB" if pixels.ndim == 3 else "MONOCHROME2"
    dataset.set_pixel_data(pixels, photometric, 8 if pixels.itemsize == 1 else 12)
    if syntax == uid.RLELossless:
        dataset.compress(syntax, encoding_plugin="pydicom")
    elif syntax in ENCODERS:
        dataset.PixelData = encapsulate([ENCODERS[syntax](pixels)], fragments_per_frame=2)
    elif syntax == uid.ExplicitVRBigEndian:
        dataset.PixelData = pixels.byteswap().tobytes()
    dataset.file_meta.TransferSyntaxUID = syntax
    for keyword, value in tags.items():
        delattr(dataset, keyword) if value is None else setattr(dataset, keyword, value)
    file = BytesIO()
    if bare:
        dataset.file_meta = FileMetaDataset()
        encoding = {"implicit_vr": syntax.is_implicit_VR, "little_endian": syntax.is_little_endian}
        pydicom.dcmwrite(file, dataset, **encoding)
    else:
        pydicom.dcmwrite(file, dataset, enforce_file_format=True)
    return file.getvalue()


def picture(pixels, kind, **options):
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def nrrd(path, pixels, spacing, *, colour=False):
    image = sitk.GetImageFromArray(pixels, isVector=colour)
    image.SetSpacing(spacing)
    sitk.WriteImage(image, path / "film.nrrd", useCompression=True)
    return path / "film.nrrd"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def assert_reads_as(source, expected, tolerance=0):
    np.testing.assert_allclose(read_radiograph(source).pixels * 1.0, expected, 0, tolerance)


class TestDicomPixels:
    @pytest.mark.parametrize("syntax", LOSSLESS, ids=lambda syntax: syntax.keyword)
    def test_lossless_encodings_give_the_same_pixels(self, syntax):
        assert_reads_as(dicom(syntax=syntax), DEEP)

    def test_twelve_bit_jpeg(self):
        assert_reads_as(dicom(syntax=uid.JPEGExtended12Bit), DEEP, tolerance=2)

    @pytest.mark.parametrize("syntax", LOSSLESS[:3], ids=lambda syntax: syntax.keyword)
    def test_no_file_header(self, syntax):
        assert_reads_as(dicom(syntax=syntax, bare=True), DEEP)

    @pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEG2000Lossless])
    def test_signed_values(self, syntax):
        signed = DEEP.astype(np.int16) - 2048
        assert_reads_as(dicom(signed, syntax), signed)

    @pytest.mark.parametrize(
        ("syntax", "photometric"),
        [
            (uid.ExplicitVRLittleEndian, "RGB"),
            (uid.RLELossless, "RGB"),
            (uid.JPEGLSLossless, "RGB"),
            (uid.JPEGBaseline8Bit, "YBR_FULL_422"),
        ],
    )
    def test_a_grey_looking_colour_capture(self, syntax, photometric):
        source = dicom(RGB, syntax, PhotometricInterpretation=photometric)
        assert_reads_as(source, GREY, tolerance=photometric != "RGB")

    @pytest.mark.parametrize("shape", [{}, {"PresentationLUTShape": "INVERSE"}])
    def test_monochrome1_is_inverted_once_into_its_twin(self, shape):
        assert_reads_as(dicom(4095 - DEEP, PhotometricInterpretation="MONOCHROME1", **shape), DEEP)

    def test_rescaling_applies_and_the_display_window_does_not(self):
        source = dicom(RescaleSlope=0.5, RescaleIntercept=-100, WindowCenter=900, WindowWidth=10)
        assert_reads_as(source, DEEP / 2 - 100)

    @pytest.mark.parametrize("photometric", ["MONOCHROME2", "MONOCHROME1"])
    def test_a_modality_table_applies_before_inversion(self, photometric):
        table = Dataset()
        table.add_new("LUTDescriptor", "US", [256, 0, 16])
        table.add_new("LUTData", "US", [value**2 for value in range(256)])
        source = dicom(GREY, ModalityLUTSequence=[table], PhotometricInterpretation=photometric)
        squared = GREY.astype(int) ** 2
        assert_reads_as(source, squared if photometric == "MONOCHROME2" else 255**2 - squared)

    def test_the_public_files_open_and_agree_with_itk(self, public_data):
        paths = sorted((public_data / "dicom").iterdir())
        images = {path.stem: read_radiograph(path) for path in paths}
        assert len(images) == 7
        for name in ("RG2_J2KR", "RG2_JPLL", "RG2_JPLY", "dx_image", "vlut_04"):
            itk = sitk.GetArrayFromImage(sitk.ReadImage(public_data / "dicom" / f"{name}.dcm"))
            np.testing.assert_allclose(images[name].pixels * 1.0, itk[0], atol=name == "RG2_JPLY")
        assert images["pixel-spacing-test"].spacing_mm == (0.25, 0.25)


MAGNIFIED = {"ImagerPixelSpacing": [0.2, 0.1], "EstimatedRadiographicMagnificationFactor": 1.25}


class TestDicomHeader:
    @pytest.mark.parametrize(
        ("tags", "spacing", "source"),
        [
            ({**MAGNIFIED, "PixelSpacing": [0.18, 0.09]}, (0.18, 0.09), "PixelSpacing, corrected"),
            ({**MAGNIFIED, "PixelSpacing": [0.2, 0.1]}, (0.16, 0.08), "factor of 1.25"),
            ({**MAGNIFIED, "PixelSpacing": [0, 0]}, (0.16, 0.08), "factor of 1.25"),
            ({"ImagerPixelSpacing": [0.2, 0.1]}, (0.2, 0.1), "detector"),
            ({"PixelSpacing": [0.2, 0.1]}, (0.2, 0.1), "PixelSpacing alone"),
        ],
    )
    def test_the_order_of_trust_for_spacing(self, tags, spacing, source):
        image = read_radiograph(dicom(**tags))
        assert image.spacing_mm == pytest.approx(spacing)
        assert source in image.spacing_source
        assert read_radiograph(dicom(**tags), spacing_mm=0.5).spacing_mm == (0.5, 0.5)

    @pytest.mark.parametrize("tags", [{}, {"PixelSpacing": [1, 1]}, {"ImagerPixelSpacing": ""}])
    def test_a_missing_or_placeholder_spacing_is_no_scale(self, tags):
        assert read_radiograph(dicom(**tags)).spacing_mm is None

    def test_the_subject(self):
        tags = {"PatientAge": "067Y", "PatientSex": "F", "PatientWeight": 52.5, "PatientSize": 1.58}
        image = read_radiograph(dicom(PatientID="MRN-77", **tags))
        assert image.subject == Subject("MRN-77", 67, "female", 52.5, 158)
        assert "MRN-77" not in repr(image)

    @pytest.mark.parametrize(
        ("born", "age"), [("19560315", 70), ("19560316", 69), ("19000101", None), ("", None)]
    )
    def test_age_from_dates(self, born, age):
        source = dicom(PatientAge="000Y", PatientBirthDate=born, StudyDate="20260315")
        assert read_radiograph(source).subject.age == age

    def test_a_malformed_header_is_never_quoted(self, caplog, recwarn, capfd):
        caplog.set_level(logging.DEBUG)
        source = dicom(PatientWeight="12345678", PatientID="X" * 8)
        for placeholder in (b"12345678", b"X" * 8):
            source = source.replace(placeholder, b"Jane Doe")
        assert read_radiograph(source).subject.weight_kg is None
        with pytest.raises(InputError) as raised:
            read_radiograph(source.replace(b"MONOCHROME2 ", b"Jane Doe    "))
        said = [caplog.text, *capfd.readouterr(), *traceback.format_exception(raised.value)[-1:]]
        assert "Jane" not in "".join([*said, *(str(warning.message) for warning in recwarn)])
        assert raised.value.__suppress_context__


class TestOtherFormats:
    @pytest.mark.parametrize(
        ("pixels", "kind"),
        [(DEEP, "PNG"), (DEEP, "TIFF"), (DEEP.astype(np.float32) / 7, "TIFF"), (GREY, "BMP")],
    )
    def test_pictures_keep_their_depth_and_have_no_scale(self, pixels, kind):
        source = picture(pixels, kind, dpi=(300, 300))
        assert_reads_as(source, pixels)
        assert read_radiograph(source).spacing_mm is None

    @pytest.mark.parametrize("suffix", [".png", ".tiff"])
    def test_sixteen_bit_colour(self, suffix):
        assert_reads_as(cv2.imencode(suffix, np.dstack([DEEP] * 3))[1].tobytes(), DEEP)

    @pytest.mark.parametrize("pixels", [GREY, DEEP])
    def test_a_tiff_whose_zero_is_white(self, pixels):
        assert_reads_as(imagecodecs.tiff_encode(~pixels, photometric="miniswhite"), pixels)

    @pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
    def test_an_rgb_picture_is_turned_upright(self, kind):
        exif = Image.Exif()
        exif[0x0112] = 6  # stored on its side: turn it clockwise
        source = picture(np.rot90(RGB), kind, exif=exif)
        assert_reads_as(source, GREY, tolerance=6 * (kind == "JPEG"))

    def test_nrrd_as_an_image_a_slice_or_in_colour(self, tmp_path):
        for pixels, spacing in [(DEEP, (0.1, 0.2)), (DEEP[None], (0.1, 0.2, 1))]:
            assert_reads_as(nrrd(tmp_path, pixels, spacing), DEEP)
            assert read_radiograph(tmp_path / "film.nrrd").spacing_mm == pytest.approx((0.2, 0.1))
        assert_reads_as(nrrd(tmp_path, RGB, (1, 1), colour=True), GREY)
        assert read_radiograph(tmp_path / "film.nrrd").spacing_mm is None

    def test_contents_decide_and_an_open_file_can_be_read_twice(self, tmp_path):
        (tmp_path / "knee.jpg").write_bytes(dicom())
        with (tmp_path / "knee.jpg").open("rb") as file:
            for source in (tmp_path / "knee.jpg", file, file):
                assert_reads_as(source, DEEP)


REPORT = {"SOPClassUID": uid.BasicTextSRStorage, "PixelData": None, "Rows": None, "Columns": None}
REFUSALS = {
    "ct": (dicom(Modality="CT"), "CT series"),
    "mr": (dicom(Modality="MR"), "MR series"),
    "report": (dicom(Modality="SR", **REPORT), "structured report"),
    "unmarked report": (dicom(**REPORT), "report or other record"),
    "frames": (dicom(NumberOfFrames=30), "30 frames"),
    "pages": (picture(GREY, "TIFF", append_images=[Image.fromarray(GREY)]), "2 frames"),
    "large": (dicom(Rows=9000, Columns=9000), "9000 × 9000 pixels, over the limit of 60"),
    "large png": (picture(np.zeros((8000, 8000), bool), "PNG")[:200], "over the limit of 60"),
    "wrong size": (dicom(syntax=uid.JPEGLosslessSV1, Rows=32), "damaged"),
    "wrong size 2000": (dicom(syntax=uid.JPEG2000Lossless, Rows=32), "damaged"),
    "not numbers": (picture(np.full((20, 20), np.nan, np.float32), "TIFF"), "not numbers"),
    "volume": (b"NRRD0004\ndimension: 3\nsizes: 64 64 12\n\n", "12 frames or slices"),
    "detached": (b"NRRD0004\ndimension: 2\nsizes: 64 64\ndata file: a.raw\n\n", "another file"),
    "pdf": (b"%PDF-1.7", "PDF"),
    "empty": (b"", "empty"),
    "text": (b"age,sex\n", "not a radiograph"),
}
WHOLE = [dicom(syntax=s) for s in (*LOSSLESS, uid.JPEGExtended12Bit)]
WHOLE += [picture(GREY, kind) for kind in ("PNG", "JPEG", "TIFF")]


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_its_cause(case):
    source, cause = REFUSALS[case]
    with pytest.raises(InputError, match=cause):
        read_radiograph(source)


@pytest.mark.parametrize("index", range(len(WHOLE)))
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_truncated_file_is_refused(index, share):
    with pytest.raises(InputError, match="truncated"):
        read_radiograph(WHOLE[index][: int(len(WHOLE[index]) * share)])


@pytest.mark.parametrize("index", range(len(WHOLE)))
@given(st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 255)), min_size=1, max_size=6))
def test_a_damaged_file_gives_an_image_or_a_message(index, damage):
    data = bytearray(WHOLE[index])
    for position, value in damage:
        data[position % len(data)] = value
    try:
        assert read_radiograph(bytes(data)).pixels.ndim == 2
    except InputError as error:
        assert str(error).endswith((".", "?"))


EXPORT = {
    "DICOMDIR": dicom(**{**REPORT, "SOPClassUID": uid.MediaStorageDirectoryStorage}),
    "DICOM/S1/IM1": dicom(Laterality="L", BodyPartExamined="KNEE", ViewPosition="LL"),
    "DICOM/S1/IM2": dicom(4095 - DEEP, bare=True),
    "DICOM/S2/IM1": dicom(Modality="CT"),
    "DICOM/broken.dcm": b"not what it says",
    "viewer/start.exe": b"MZ",
    "viewer/logo.png": picture(GREY, "PNG"),
    "__MACOSX/DICOM/._IM1": dicom(),
}


class TestListing:
    @pytest.mark.parametrize("as_zip", [True, False])
    def test_a_pacs_export_lists_only_its_films(self, tmp_path, as_zip):
        data = zipped(EXPORT)
        zipfile.ZipFile(BytesIO(data)).extractall(tmp_path)
        first, second, ct, broken = list_films([("pacs.zip", data) if as_zip else tmp_path])
        assert first.name.endswith("/DICOM/S1/IM1")
        assert first.summary == "left, knee, lateral, 64 × 48"
        assert np.array_equal(second.read().pixels, 4095 - DEEP)
        assert "CT series" in ct.problem
        with pytest.raises(InputError, match="not a radiograph"):
            broken.read()

    def test_a_bad_file_among_several_is_listed_with_its_reason(self, tmp_path):
        good, text, missing = list_films([("a", dicom()), ("b", b"hello"), tmp_path / "absent"])
        assert good.problem is None
        assert "not a radiograph" in text.problem
        assert "cannot be opened" in missing.problem

    @pytest.mark.parametrize(
        ("data", "cause"),
        [
            (zipped({f"IM{i}": dicom(Modality="CT") for i in range(3)}), "3 files.*CT series"),
            (zipped({"notes.txt": b"hello"}), "No DICOM"),
            (zipped({"IM1": dicom()})[:-30], "damaged or truncated"),
            (zipped({"IM1": dicom()}, zipfile.ZIP_BZIP2), "Extract it first"),
        ],
        ids=["ct", "no films", "truncated", "bzip2"],
    )
    def test_a_zip_with_nothing_to_read_says_why(self, data, cause):
        with pytest.raises(InputError, match=cause):
            list_films([("pacs.zip", data)])

    @pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_UPLOADED_ZIP_BYTES"])
    def test_a_zip_past_a_limit_is_refused(self, monkeypatch, limit):
        monkeypatch.setattr(films, limit, 3)
        with pytest.raises(InputError, match="limit"):
            list_films([("pacs.zip", zipped(EXPORT))])
