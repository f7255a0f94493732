import shlex

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from bonecore import load_model
from bonecore.charts.study import curves_chart, validation_charts
from bonecore.cli import main
from bonecore.cohorts.simulated import simulated_cohort
from bonecore.studies.result import Curves
from bonecore.validation.results import Line

MARKUP = "<img src=x>"
TRAIN = ["train", "my ward.csv", "--outcome", "bone_status", "--model", "logistic"]


@pytest.fixture
def ward(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = simulated_cohort(400)
    table = pd.DataFrame(
        {
            "id": [f"secret-{number}" for number in range(400)],
            "age": people["age"].astype(object).mask(people.index == 3, "secret word"),
            "Weight": people["weight_kg"],
            MARKUP: people["height_cm"],
            "t_score": people["t_score"],
            "bone_status": people["bone_status"],
        }
    )
    table.to_csv("my ward.csv", index=False)
    return table


def read(path):
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    for script in page("script", class_=False):
        script.decompose()
    return page


def test_the_report_holds_no_row_and_its_command_gives_the_same_figures(ward, tmp_path, capsys):
    main([*TRAIN, "--seed", "7", "--answer", "weight_kg.unit=kg", "--report", "report.html"])
    printed, page = capsys.readouterr().out, read(tmp_path / "report.html")

    assert "secret" not in str(page)
    assert not page("img") and MARKUP in page.text
    assert 'Left out "t_score"' in page.text
    assert f"Osteoporosis (n = {(ward['bone_status'] == 'osteoporosis').sum()})" in page.text
    assert len(page("script", class_="figure")) == 6
    assert f"Majority class ({ward['bone_status'].mode().item()})" in page.text
    command = shlex.split(page.find("td", string="Command").find_next("td").text)
    assert {"--seed=7", "--answer=weight_kg.unit=kg"} <= set(command)
    main(command[1:])
    assert capsys.readouterr().out == printed


def test_simulated_patients_are_marked_even_from_a_file(ward, tmp_path):
    ward.assign(id=simulated_cohort(400)["id"]).to_csv("my ward.csv", index=False)
    main([*TRAIN, "--inputs", "age", "--report", "report.html", "-o", "model.bonecore"])
    page = read(tmp_path / "report.html")
    assert "simulated" in page.h1.text
    assert "not counted: it learned from simulated patients" in page.text
    assert load_model("model.bonecore").card.simulated


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "my ward.csv"], "would overwrite"),
        (["--report", "same", "-o", "same"], "named for two results"),
        (["--report", "nowhere/report.html"], "cannot be written"),
    ],
)
def test_a_report_never_replaces_the_table_or_the_bundle(ward, options, message, capsys):
    assert main([*TRAIN, *options]) == 2
    assert message in capsys.readouterr().err


def test_a_presets_curves_are_told_apart_and_download_as_drawn():
    lines = {f"Model {n}": Line((1, 2), (n, n + 0.5)) for n in range(8)}
    chart = curves_chart(Curves("Recall", "", "Trees", "Recall", lines))
    assert len({str(trace["line"]) for trace in chart.figure.to_dict()["data"]}) == 8
    assert chart.data.loc[1, ["Trees", "Model 3"]].tolist() == [2, 3.5]


def test_a_validations_charts_download_as_drawn():
    figures = load_model().card.validation
    roc, _, _, confusion = validation_charts(figures)
    drawn = roc.data[roc.data["Line"].str.startswith("Osteoporosis")]
    assert tuple(drawn["Sensitivity"]) == figures.roc["osteoporosis"].y
    assert confusion.data.set_index("measured").sum(axis=1).to_dict() == figures.counts
