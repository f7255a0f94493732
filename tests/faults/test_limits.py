"""A small file that claims or hides a great deal is refused before it takes the memory."""

import io
import json
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydicom import uid

from bonecore import InputError, load_model, read_radiograph
from bonecore.assessment.case import Case, case_file, read_case
from bonecore.bundles import store
from bonecore.bundles.store import bundle_bytes, read_bundle, save_model
from bonecore.cohorts import fhir_resources
from bonecore.cohorts.fhir import read_fhir
from bonecore.imaging import films
from bonecore.imaging.radiograph import Radiograph
from bonecore.imaging.reading import formats
from bonecore.studies.export import study_model
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings
from tests.faults.mutations import members_of, zip_of
from tests.imaging.test_reading import DEEP, GREY, dicom, picture

PATIENT = {"resourceType": "Patient", "gender": "female"}
ZEROS = bytes(20_000_000)


def refused(message, read, *arguments):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read(*arguments)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def declaring(size, name, data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive:
        archive.writestr(name, data)
        archive.filelist[0].file_size = size
    return file.getvalue()


@pytest.mark.parametrize(
    ("read", "size", "member", "limit"),
    [
        (read_bundle, 1_100_000_001, "arrays/0.npy", "1,100 MB for a bundle"),
        (read_bundle, 50_000_001, "content.json", "50 MB of text for a bundle"),
        (read_case, 500_000_001, "arrays/0.npy", "500 MB for a case"),
        (read_case, 5_000_001, "content.json", "5 MB of text for a case"),
    ],
)
def test_a_file_that_would_unpack_past_its_limit(read, size, member, limit):
    refused(
        f"sent holds more than the limit of {limit}", read, declaring(size, member, b""), "sent"
    )


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_zip_that_understates_its_size(method):
    refused("damaged", read_case, declaring(100, "content.json", ZEROS, method), "sent")


def test_too_many_members_are_counted_without_listing_them(monkeypatch):
    many = zip_of(dict.fromkeys(map(str, range(11)), b""))
    monkeypatch.setattr(films, "MAX_FILES", 2)
    monkeypatch.delattr(zipfile, "ZipFile")
    refused("limit of 10 parts", read_case, many, "sent")
    refused("limit of 2 files", films.list_films, [("sent.zip", many)])


@pytest.mark.parametrize(("descr", "shape"), [("<f8", (20_000, 20_000)), ("<U0", (10**6, 10**6))])
def test_an_array_whose_header_claims_more_than_is_there(descr, shape):
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    members = members_of(case_file(Case(film=Radiograph(DEEP))))
    refused("damaged", read_case, zip_of(members | {"arrays/0.npy": file.getvalue()}), "sent")


def test_a_bundle_that_could_not_be_opened_again_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "LIMITS", replace(store.LIMITS, members=3))
    with pytest.raises(InputError, match="limit of 3 parts"):
        save_model(load_model(), tmp_path / "wide.bonecore")
    assert not list(tmp_path.iterdir())


def test_the_widest_study_and_the_largest_bundle_of_format_1_are_within_the_limits():
    def text_and_parts(inputs):
        rng = np.random.default_rng(0)
        levels = [None, *(f"{letter} " * 20 for letter in "abcdefghijkl")]
        table = pd.DataFrame({f"{n} {'why ' * 60}": rng.choice(levels, 200) for n in range(inputs)})
        settings = Settings("outcome", kinds=("logistic",), folds=2, imputer="random-forest")
        result = run_study(table.assign(outcome=np.arange(200) % 3), settings)
        members = members_of(bundle_bytes(study_model(result, "wide")))
        return np.array([len(members["content.json"]), len(members)])

    two, three = text_and_parts(2), text_and_parts(3)
    text, parts = two + 1998 * (three - two)
    assert parts > 2000 * 12  # each level has its forest
    store.LIMITS.check("The widest", 2**30, text, parts)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge").open("wb") as file:
        file.truncate(1_200_000_000)
    refused("limit of 1,100 MB", load_model, path)
    refused("limit of 500 MB", read_radiograph, path)


def test_a_film_that_turns_to_zeros_is_not_stepped_through(monkeypatch):
    monkeypatch.setattr(formats, "MAX_READS", 1000)
    whole = dicom()
    for start in (whole[: whole.index(b"\x28\0\x10\0")], picture(GREY, "JPEG")[:20]):
        with pytest.raises(InputError, match="truncated"):
            read_radiograph(start + ZEROS)
    np.testing.assert_array_equal(read_radiograph(whole + ZEROS).pixels, DEEP)
    monkeypatch.setattr(formats, "MAX_READS", 30)
    with pytest.raises(InputError, match="truncated"):
        read_radiograph(dicom(syntax=uid.DeflatedExplicitVRLittleEndian))


def test_a_fhir_file_of_too_many_values_or_levels(monkeypatch):
    refused("limit of 6,000,000 values", read_fhir, b"[" + b"[]," * 3_000_000 + b"0]")
    refused("not JSON", read_fhir, b"[" * 1_000_000)
    nested = PATIENT
    for _ in range(11):
        nested = {"resourceType": "Bundle", "entry": [{"resource": nested}]}
    refused("limit of 10 bundles", read_fhir, json.dumps(nested).encode())
    monkeypatch.setattr(fhir_resources, "MAX_RESOURCES", 2)
    three = {"resourceType": "Bundle", "entry": [{"resource": PATIENT}] * 3}
    refused("limit of 2 resources", read_fhir, json.dumps(three).encode())
