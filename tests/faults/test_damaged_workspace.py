"""Every file of a workspace is damaged in turn, and the Study page says so."""

import shutil
from pathlib import Path

import pytest
from streamlit.runtime.pages_manager import PagesManager

from tests.faults.mutations import with_document

STORED = Path(__file__).parents[1] / "stored" / "format-1" / "workspace"


def newer(path):
    if path.suffix == ".csv":
        return path.read_bytes().replace(b",1\n", b",2\n")
    return with_document(path.read_bytes(), lambda _: '{"format_version":2}')


def cut_short(path):
    return path.read_bytes()[:12]


@pytest.mark.parametrize(
    ("view", "file", "step"),
    [
        ("Studies", "studies/*/result.zip", None),
        ("Saved models", "models/*", None),
        ("Image study", "images/*/survey.zip", None),
        ("Image study", "images/*/models.zip", "4 Results"),
        ("Image study", "images/*/rois.csv", "2 ROIs"),
    ],
)
@pytest.mark.parametrize(("damage", "word"), [(newer, "Upgrade"), (cut_short, "damaged")])
def test_a_damaged_or_newer_file_is_a_message_and_can_be_deleted(
    open_page, workspace_root, monkeypatch, view, file, step, damage, word
):
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    [path] = shutil.copytree(STORED, workspace_root).glob(f"users/local/{file}")
    path.write_bytes(damage(path))
    app = open_page("study").segmented_control(key="study_view").set_value(view).run()
    if step:
        app.segmented_control(key=f"image_step_{path.parent.name}").set_value(step).run()
    assert not app.exception
    assert [error for error in app.error if word in error.value]
    assert [button for button in app.button if button.label.startswith("Delete this")]
