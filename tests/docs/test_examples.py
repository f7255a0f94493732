import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bonecore.cli import _parser, main
from tests.docs.manual import PAGES, ROOT, blocks, commands

RECIPES = "docs/architecture.md"
# They start a server, download, or need the public data.
ONLY_PARSED = (["app"], ["backbones"], ["rebuild"], ["cohort", "nhanes"])


def runs_here(block, command):
    return not block.excused and not any(command[: len(start)] == start for start in ONLY_PARSED)


@pytest.mark.parametrize("page", [page for page in PAGES if page != RECIPES and blocks(page)])
def test_the_examples_run_in_order_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page):
        if block.file:
            Path(block.file).write_text(block.text, "utf-8")
        elif block.language == "python" and not block.excused:
            exec(compile(block.text, page, "exec"), names)
        for command in commands(block):
            arguments = _parser().parse_args(command)
            if runs_here(block, command):
                assert main(command) == 0, command
                assert not getattr(arguments, "output", None) or arguments.output.stat().st_size


@pytest.mark.parametrize("page", PAGES)
def test_no_command_hides_in_a_block_that_is_not_shell(page):
    unmarked = [block.text for block in blocks(page) if not block.language]
    assert [text for text in unmarked if "\nbonecore " in f"\n{text}"] == []


TRY_THE_RECIPES = """
import bonecore
from bonecore.cli import main
from bonecore.cohorts.simulated import simulated_cohort
from streamlit.testing.v1 import AppTest

patients = simulated_cohort(300)[["age", "sex", "weight_kg", "bone_status"]]
patients["Handgrip (lb)"] = [40, 60, 80] * 100
patients.to_csv("grip.csv", index=False)
table = bonecore.read_table("grip.csv")
assert round(table["grip_kg"][0], 1) == 18.1

assert main("train grip.csv --outcome bone_status --model lasso -o lasso.bonecore".split()) == 0
model = bonecore.load_model("lasso.bonecore")
assert "Grip strength" in [variable.label for variable in model.explain(table.head(1)).variables]

app = AppTest.from_file("app.py", default_timeout=120).run().switch_page("pages/das28.py").run()
assert not app.exception, app.exception
for position, typed in enumerate(["4", "9", "50", "1"]):
    app.text_input[position].input(typed).run()
# 0.56 * 2 + 0.28 * 3 + 0.014 * 50 + 0.70 * ln 1
assert [(m.label, m.value) for m in app.metric] == [("DAS28-ESR: low activity", "2.66")]
"""


def apply(block, path):
    """A diff is one line that is there, and one to add under it. Any other block is appended."""
    text = path.read_text("utf-8") if path.exists() else ""
    if block.language == "diff":
        there, added = (line[1:] for line in block.text.splitlines(keepends=True))
        assert text.count(there) == 1
        path.write_text(text.replace(there, there + added), "utf-8")
    else:
        path.write_text(f"{text}\n{block.text}", "utf-8")


def test_a_variable_a_model_and_a_page_can_be_added_as_described(tmp_path):
    for folder in (".streamlit", "assets", "bonecore", "components", "pages"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "app.py", tmp_path)
    for block in blocks(RECIPES):
        if block.file:
            apply(block, tmp_path / block.file)
    (tmp_path / "try.py").write_text(TRY_THE_RECIPES, "utf-8")
    tried = subprocess.run([sys.executable, "try.py"], cwd=tmp_path, capture_output=True, text=True)
    assert tried.returncode == 0, tried.stderr
