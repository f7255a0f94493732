import shutil
from pathlib import Path

import pytest

from bonecore.bundles.store import SHIPPED
from bonecore.cli import main


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("models ours -o ours", "overwrite an input"),
        ("predict table.csv --model ours -o ours", "overwrite an input"),
        ("report table.csv --model ours -o ours", "overwrite an input"),
        ("report table.csv --film-model ours -o ours", "overwrite an input"),
        ("validate table.csv --outcome t_score --recalibrate new -o new", "two results"),
        ("rebuild bone-status --data . -o absent/new", "folder that exists"),
    ],
)
def test_a_result_replaces_no_input_and_no_other_result(
    tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SHIPPED / "bone-status.bonecore", "ours")
    Path("table.csv").write_text("age,sex,weight_kg,t_score\n70,female,60,-1\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(arguments.split()) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
