import csv
import io
import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, uid

from bonecore.cli import main
from bonecore.imaging.finder import Finding
from bonecore.imaging.phantom import phantom
from bonecore.imaging.radiomics import FEATURE_NAMES, patellar_radiomics
from bonecore.imaging.reading import read_radiograph


@pytest.fixture(scope="module")
def knee():
    return phantom()


@pytest.fixture(autouse=True)
def films(knee, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("films").mkdir()
    dataset = Dataset()
    dataset.SOPClassUID = uid.ComputedRadiographyImageStorage
    dataset.PatientName, dataset.PatientID, dataset.PixelSpacing = "Doe^Jane", "MRN77", [0.15, 0.15]
    dataset.set_pixel_data(knee.image.pixels, "MONOCHROME2", 12)
    dataset.save_as("films/knee.dcm", enforce_file_format=True)
    Path("films/cut.dcm").write_bytes(Path("films/knee.dcm").read_bytes()[:9000])
    Image.fromarray(knee.image.pixels).save("films/unscaled.png", compress_level=0)
    Path("films/notes.txt").write_text("Not a film.")


def radiomics(capsys, *arguments):
    assert main(["radiomics", *arguments]) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def features(row):
    return {name: float(row[name]) for name in FEATURE_NAMES}


def test_inspect_gives_the_size_scale_view_and_patella(capsys, knee):
    assert main(["inspect", "films/knee.dcm"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["height"], result["width"]) == knee.image.pixels.shape
    assert (result["spacing_mm"], result["view"]) == ([0.15, 0.15], "lateral")
    assert math.dist(result["patella"], knee.patella) * 0.15 < 6
    assert math.dist(result["roi"], knee.roi) * 0.15 < 6


def test_an_image_that_is_no_knee_has_no_patella_and_no_automatic_features(capsys):
    Image.linear_gradient("L").save("ramp.png")
    assert main(["inspect", "ramp.png"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["view"], result["roi"], result["spacing_mm"]) == ("other", None, None)
    assert main(["radiomics", "ramp.png", "--spacing", "0.15"]) == 2
    assert "No knee was found" in capsys.readouterr().err


def test_a_given_centre_gives_the_api_s_values(capsys, knee):
    (row,) = radiomics(capsys, "films/unscaled.png", "--center", "300,700.5", "--spacing", "0.15")
    assert features(row) == pytest.approx(patellar_radiomics(knee.image, (300, 700.5)))


@pytest.mark.parametrize("source", ["films", "films.zip"])
def test_a_bad_film_costs_only_its_own_row(capsys, knee, source):
    shutil.make_archive("films", "zip", "films")
    cut, good, unscaled = radiomics(capsys, source, "--jobs", "2")
    assert "truncated" in cut["note"]
    assert "no scale" in unscaled["note"]
    assert cut[FEATURE_NAMES[0]] == unscaled[FEATURE_NAMES[-1]] == ""
    center = float(good["x"]), float(good["y"])
    assert features(good) == pytest.approx(patellar_radiomics(knee.image, center))


@pytest.mark.parametrize("placement", [[], ["--center", "300,700"]])
def test_a_negative_is_measured_with_bone_bright(capsys, knee, monkeypatch, placement):
    finding = Finding("lateral", roi=knee.roi, sure=True, inverted=True)
    monkeypatch.setattr("bonecore.imaging.batch.find_knee", lambda image: finding)
    Image.fromarray(4095 - knee.image.pixels).save("negative.png", compress_level=0)
    (row,) = radiomics(capsys, "negative.png", "--spacing", "0.15", *placement)
    expected = patellar_radiomics(knee.image, (float(row["x"]), float(row["y"])))
    assert "negative" in row["note"]
    assert features(row) == pytest.approx(expected)


def test_a_knee_with_its_patella_cut_off_is_not_called_no_knee(capsys, monkeypatch):
    monkeypatch.setattr("bonecore.imaging.batch.find_knee", lambda image: Finding("lateral"))
    assert main(["radiomics", "films/knee.dcm"]) == 2
    assert "No whole patella" in capsys.readouterr().err


def test_a_scale_that_replaces_the_files_own_is_noted(capsys):
    _, scaled, unscaled = radiomics(capsys, "films", "--spacing", "0.17")
    assert scaled["note"] == "The given scale replaced the file's own, 0.15 mm."
    assert (scaled["spacing_row_mm"], unscaled["note"]) == ("0.17", "")


def test_the_output_is_an_roi_list_that_gives_itself_again(capsys):
    Path("films/unscaled.png").rename("=1+1.png")
    assert main(["radiomics", "=1+1.png", "films", "--spacing", "0.2", "-o", "first.csv"]) == 0
    again = radiomics(capsys, "=1+1.png", "films", "--rois", "first.csv")
    first = list(csv.DictReader(Path("first.csv").read_text().splitlines()))
    assert first[0]["file"] == "'=1+1.png"
    assert [features(again[i]) for i in (0, 2)] == [features(first[i]) for i in (0, 2)]


def test_a_film_goes_by_the_path_that_was_given_and_by_no_folder_above_it(capsys):
    for patient in ("A", "B"):  # as from a PACS: only the folder tells them apart
        Path("pacs", patient).mkdir(parents=True)
        shutil.copy("films/knee.dcm", Path("pacs", patient, "IM1"))
    assert [row["file"] for row in radiomics(capsys, "pacs")] == ["pacs/A/IM1", "pacs/B/IM1"]


def test_exports_hold_the_roi_and_nothing_from_the_header(capsys):
    options = ["--center", "300,700", "--masks", "masks", "--parameters", "settings.yaml"]
    (row,) = radiomics(capsys, "films/knee.dcm", *options)
    mask = read_radiograph("masks/0001-knee-mask.nrrd")
    assert np.argwhere(mask.pixels).mean(axis=0).tolist() == [700, 300]
    assert "binCount: 64" in Path("settings.yaml").read_text()
    written = b"".join(path.read_bytes()[:1000] for path in Path("masks").iterdir())
    assert not any(word in written + str(row).encode() for word in (b"Jane", b"MRN77"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("inspect films/cut.dcm", "truncated"),
        ("inspect absent.dcm", "cannot be opened"),
        ("inspect films/knee.dcm -o films/knee.dcm", "overwrite an input"),
        ("radiomics films/notes.txt", "not a radiograph"),
        ("radiomics films/unscaled.png --center 300,700", "no scale"),
        ("radiomics films/knee.dcm --center 3,700", "outside the image"),
        ("radiomics films --spacing 150", "150 mm is outside"),
        ("radiomics films -o films/knee.dcm", "overwrite an input"),
        ("radiomics films -o absent/out.csv", "folder that exists"),
    ],
)
def test_bad_input_exits_2_with_its_cause(capsys, arguments, cause):
    assert main(arguments.split()) == 2
    out, error = capsys.readouterr()
    assert out == ""
    assert cause in error
