"""Matching films to a sheet, the exclusions, and the ROI worklist's file."""

import shutil
from dataclasses import replace
from pathlib import Path

import pydicom
import pytest

from bonecore import read_table
from bonecore.cli import main
from bonecore.errors import InputError
from bonecore.imaging.films import list_films
from bonecore.imaging.radiograph import Point
from bonecore.studies.images.settings import Intake
from bonecore.studies.images.sheet import Matcher, read_rows
from bonecore.studies.images.stored import ImageStudy
from bonecore.studies.images.survey import flow, survey_films
from bonecore.studies.images.worklist import Worklist

SHEET = b"""Patient ID,Age,T-score,Diagnosis,DXA date,Implant
A,60,-1.5,,25/03/2024,no
7,61,-2.6,,01/03/2024,no
7,61,-0.2,,01/03/2020,no
C,62,-0.5,,01/03/2024,no
D,63,-3.0,,01/03/2024,no
E,64,-3.0,normal,01/03/2024,no
F,65,-1.2,,01/09/2023,no
G,66,-1.2,,01/03/2024,yes
H,67,,,01/03/2024,no
I,68,-1.2,,01/03/2024,no
"""


def surveyed(source, sheet=SHEET):
    return survey_films(source, list_films([source]), read_table(sheet), Intake(), lambda *_: None)


@pytest.fixture(scope="module")
def folder(phantom_films, tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    films = {"A": 1, "A_again": 1, "IM1": 2, "C": 3, "D": 3, "E": 4, "F": 5, "G": 6, "H": 7, "Z": 8}
    for name, number in films.items():
        film = pydicom.dcmread(phantom_films / f"simulated-{number:04}.dcm")
        film.PatientID, film.StudyDate = "007" if name == "IM1" else "", "20240305"
        film.save_as(folder / f"{name}.dcm")
    (folder / "broken.dcm").write_bytes(b"not a film")
    return folder


@pytest.fixture(scope="module")
def survey(folder):
    return surveyed(folder)


def test_every_film_and_row_is_accounted_for(survey):
    assert {film.name: film.row.status for film in survey.films} == {
        "A.dcm": "osteopenia",
        "IM1.dcm": "osteoporosis",  # by its header's id, and the nearer of two scans
    }
    assert {exclusion.name: exclusion.reason for exclusion in survey.excluded} == {
        "broken.dcm": "unreadable",
        "Z.dcm": "unmatched",
        "A_again.dcm": "identical",
        "C.dcm": "identical",
        "D.dcm": "identical",
        "E.dcm": "conflict",
        "F.dcm": "interval",
        "G.dcm": "implant",
        "H.dcm": "unlabelled",
    }
    assert survey.without_film == ("I",)
    assert survey.simulated  # by the files, whatever the patients are called
    rows = flow(2, survey.excluded, 1).rows
    assert (rows[0][-1], rows[-1][-1]) == ("11", "2")


def test_a_zip_is_matched_by_the_sheets_file_column(folder, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "films", "zip", folder))
    (film,) = surveyed(archive, b"File name,Age,Bone status\nz.DCM,70,osteoporosis\n").films
    assert (film.name, film.row.status) == ("Z.dcm", "osteoporosis")
    assert film.read().width == 600


def test_a_numbered_file_goes_by_its_header_or_folder_before_its_number():
    rows = read_rows(read_table(b"id,t_score\n1,-1\n2,-3\n3,0\n4,1\n"), "t_score")
    assert Matcher(rows).rows_for("x/1.dcm", "1.dcm", "2") == [1]
    assert Matcher(rows).rows_for("x/3/1.dcm", "3/1.dcm", None) == [2]
    assert Matcher(rows).rows_for("x/1.dcm", "1.dcm", None) == [0]


def test_dates_that_could_be_either_way_round_are_refused():
    with pytest.raises(InputError, match="day or the month first"):
        read_rows(read_table(SHEET.replace(b"25/03", b"02/03")), "t_score")


def test_an_implant_may_be_given_by_its_side_or_kind():
    cells = {"Yes": True, "TKR": True, "left": True, "no": False, "No implant": False, "": False}
    sheet = "id,t_score,Implant\n" + "".join(f"P{n},-{n},{c}\n" for n, c in enumerate(cells))
    rows = read_rows(read_table(sheet.encode()), "t_score")
    assert [row.implant for row in rows] == list(cells.values())


def test_a_plain_scan_date_is_the_dxas():
    rows = read_rows(read_table(SHEET.replace(b"DXA date", b"Scan date")), "t_score")
    assert str(rows[0].dxa) == "2024-03-25"


def test_half_a_date_is_refused_rather_than_dropped():
    with pytest.raises(InputError, match='"Mar 2019" is not a whole date'):
        read_rows(read_table(SHEET.replace(b"01/09/2023", b"Mar 2019")), "t_score")


def test_headers_join_one_persons_knees_and_catch_the_wrong_sex(phantom_films, tmp_path):
    for number, (name, header_id) in enumerate({"L": "77", "R": "077", "M": "5"}.items(), 1):
        film = pydicom.dcmread(phantom_films / f"simulated-{number:04}.dcm")
        film.PatientID, film.PatientSex = header_id, "F"
        film.save_as(tmp_path / f"{name}.dcm")
    found = surveyed(tmp_path, b"id,sex,bone_status\nL,F,normal\nR,F,normal\nM,M,normal\n")
    left, right = found.films
    assert left.row.patient == right.row.patient
    assert [(left_out.name, left_out.reason) for left_out in found.excluded] == [
        ("M.dcm", "unmatched")
    ]
    assert found.flow().note.endswith("no known interval to their DXA: 2.")


def test_a_second_list_too_short_for_an_icc_is_not_used(survey, tmp_path):
    films = tuple(replace(survey.films[0], name=f"{number}.dcm") for number in range(10))
    study, worklist, survey = ImageStudy(tmp_path), Worklist(films), replace(survey, films=films)
    for film in films:
        assert study.second_reading(survey) is None
        worklist = worklist.decided(film, Point(140, 250), (0.3, 0.3))
        study.keep(worklist, second=True)
    assert len(study.second_reading(survey).entries) == 10


def test_the_worklist_resumes_from_its_file(survey):
    first, second = survey.films
    begun = Worklist(survey.films).decided(first, Point(140, 250), (0.3, 0.3))
    resumed = Worklist.read(survey.films, begun.file())
    assert (resumed.decision(first), resumed.next_open()) == ("moved", 1)
    assert resumed.roi(first).center == (140, 250)
    assert resumed.roi(second).center == second.proposal


def test_a_name_like_a_formula_stays_text_in_the_list(survey):
    film = replace(survey.films[0], name="=1+1.dcm")
    saved = Worklist([film]).decided(film, None, None).file()
    assert b"\n'=1+1.dcm," in saved
    assert Worklist.read([film], saved).decision(film) == "rejected"


def test_a_stored_list_of_the_first_format_opens(survey):
    stored = Worklist.read(survey.films, Path(__file__).parents[1] / "stored/format-1/rois.csv")
    assert [stored.roi(film).center for film in survey.films] == [(128, 271), None]
    assert stored.next_open() is None
    with pytest.raises(InputError, match="newer BoneCore"):
        Worklist.read(survey.films, stored.file().replace(b",1\n", b",2\n"))


def test_the_duplicate_pairs_of_the_frontal_knees_are_reported(public_data, tmp_path, capsys):
    source, pairs = (
        public_data / "knee-frontal",
        (("N1", "OP13"), ("N22", "N27"), ("OP102", "OS40")),
    )
    for name in (*sum(pairs, ()), "N2"):
        shutil.copy(next(source.glob(f"*/{name}.*")), tmp_path)
    assert main(["study", str(tmp_path), str(source / "patient details.xlsx"), "--check"]) == 0
    notes = [line for line in capsys.readouterr().err.splitlines() if "same image" in line]
    assert len(notes) == 6
    for first, second in pairs:
        assert any(f"out {first}." in line and f"as {second}." in line for line in notes)
