import json
import unicodedata
from dataclasses import replace
from datetime import date

import numpy as np
import pypdfium2
import pytest

from bonecore import load_model
from bonecore.assessment.assess import assess
from bonecore.assessment.case import Case, case_file
from bonecore.assessment.examples import EXAMPLES
from bonecore.cli import main
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.imaging.radiograph import Point, Radiograph, Spacing
from bonecore.reports.patient_note import text_summary
from bonecore.reports.patient_pdf import patient_pdf

CASE = EXAMPLES["Woman of 62 with rheumatoid arthritis"]
BLACK_FILM = Radiograph(np.zeros((300, 600), np.uint16), Spacing(0.2, 0.1))  # 60 mm square


def only_page(pdf):
    (page,) = pypdfium2.PdfDocument(pdf)
    return page


def words(pdf):
    return " ".join(only_page(pdf).get_textpage().get_text_range().split())


def test_the_pdf_and_the_summary_carry_the_same_facts():
    assessment = assess(replace(CASE, identifier="A-1042"))
    model, day = load_model(), date(2031, 5, 4)
    risk = model.predict(CASE.table())["p_osteoporosis"][0]
    facts = ["A-1042", "2031-05-04", "simulated", "DXA is recommended", f"{risk:.0%}", "4.04"]
    facts += ["Weight: 56 kg", "raised most by weight", model.card.trained, "Validated internally"]
    for text in (words(patient_pdf(assessment, day)), text_summary(assessment, day)):
        assert [fact for fact in facts if fact not in text] == []


def test_a_34_year_old_gets_the_guidelines_without_an_estimate():
    text = words(patient_pdf(assess(EXAMPLES["Woman of 34 on prednisolone"])))
    assert "DXA is recommended" in text and "No estimate" in text and "%" not in text


@pytest.mark.parametrize(
    "name",
    ["王秀英", "さくら", "김민지", "Иванова", "Ελένη", "Nguyễn", "محمد", "שרה", "कमल", "สมชาย"],
)
def test_names_in_other_scripts_are_printed(name):
    text = unicodedata.normalize("NFKC", words(patient_pdf(assess(Case(identifier=name)))))
    assert set(name) <= set(text) and "U+" not in text


def test_a_character_that_no_font_has_is_spelled_out_and_explained():
    text = words(patient_pdf(assess(Case(identifier="王\U000e1234"))))
    assert "王[U+E1234]" in text and "no font" in text


def test_markup_in_a_name_stays_text():
    name = '#panic("x") *bold* $x$ <a> \\ @b'
    assert name in words(patient_pdf(assess(Case(identifier=name))))


def test_the_roi_is_a_true_circle_in_its_place_even_on_oblong_pixels():
    pdf = patient_pdf(assess(Case(film=BLACK_FILM, roi=Point(150, 150))))
    picture = only_page(pdf).render(3).to_numpy()[..., :3].astype(int)
    black = picture.sum(axis=-1) == 0
    top, left = np.argwhere(black).min(axis=0)
    mm = (np.argwhere(black).max(axis=0)[1] - left) / 60
    ring = np.argwhere(np.ptp(picture, axis=-1) > 200) - (top, left)
    assert np.ptp(ring, axis=0) / mm == pytest.approx([15.4, 15.4], abs=0.4)  # with its stroke
    assert ring.mean(axis=0) / mm == pytest.approx([30, 15], abs=0.4)


def test_a_full_form_with_a_film_still_fits_one_page():
    answered = {
        n: 1.0 for n, v in CATALOGUE.items() if v.kind == "yes_no" and v.role == "predictor"
    }
    numbers = {
        name: variable.plausible[0] * 0.8 + variable.plausible[1] * 0.2
        for name, variable in CATALOGUE.items()
        if variable.plausible and variable.role != "density"
    }
    numbers |= {name: sum(ends) / 2 for name, ends in load_model().card.ranges.items()}
    values = numbers | answered | CASE.values | {"fragility_hip": 0.0, "fragility_spine": 0.0}
    values |= {"prior_fracture": 1.0, "other_fracture": 1.0, "estrogen_ever": 1.0}
    text = words(patient_pdf(assess(Case(values, "x " * 60, BLACK_FILM, Point(300, 150)))))
    assert "SHAP" in text and text.endswith("clinical judgement.")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "clinic.csv"
    path.write_text("id;Age;Gender;Weight (kg)\nA;71;F;52,5\nB;58;M;720\n")
    return str(path)


def test_the_command_reports_on_a_row_in_the_format_of_the_outputs_ending(table, tmp_path):
    for name in ("a.pdf", "a.txt", "a.json"):
        assert main(["report", table, "--id", "A", "-o", str(tmp_path / name)]) == 0
    assert "Weight: 52.5 kg" in words((tmp_path / "a.pdf").read_bytes())
    assert "woman of 65 or more" in (tmp_path / "a.txt").read_text("utf-8")
    assert json.loads((tmp_path / "a.json").read_bytes())["resourceType"] == "RiskAssessment"


def test_the_command_marks_a_simulated_patient_from_a_file(tmp_path, capsys):
    path = str(tmp_path / "clinic.csv")
    main(["cohort", "simulated", "--rows", "3", "-o", path])
    assert main(["report", path, "--id", "simulated-2"]) == 0
    assert capsys.readouterr().out.startswith("Bone health review (simulated patient)")


def test_the_command_reads_a_case_file(tmp_path, capsys):
    path = tmp_path / "visit.bonecase"
    path.write_bytes(case_file(CASE))
    assert main(["report", str(path)]) == 0
    assert capsys.readouterr().out == text_summary(assess(CASE))


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "Choose with --id"), (["--id", "C"], '0 rows have the id "C"'), (["--id", "B"], "720")],
)
def test_the_command_refuses_with_one_message_and_no_file(
    table, tmp_path, capsys, options, message
):
    assert main(["report", table, *options, "-o", str(tmp_path / "r.pdf")]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "r.pdf").exists()


def test_the_command_finds_a_patient_by_name_and_asks_only_what_matters(tmp_path, capsys):
    path = tmp_path / "clinic.csv"
    path.write_text("Name,age,sex,weight_kg,Urea\nAnn Lee,71,F,52,20\nBo,58,M,80,30\n")
    assert main(["report", str(path), "--id", "Ann Lee"]) == 0
    summary = capsys.readouterr().out
    assert summary.startswith("Bone health review, Ann Lee") and "Urea" not in summary


def test_the_command_writes_no_empty_report_for_a_row_it_could_not_read(tmp_path, capsys):
    path = tmp_path / "clinic.csv"
    path.write_text("id,age,sex,weight_kg\nA,71,F,52,5\nB,58,M,80\n")
    assert main(["report", str(path), "--id", "A"]) == 2
    assert not capsys.readouterr().out
