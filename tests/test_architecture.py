"""Imports run one way, and light commands stay light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "bonecore"
LAYERS = [
    *("errors", "saving", "storage", "access", "cluster"),
    "clinical",
    "imaging",
    "cohorts",
    "models",
    "explain",
    "validation",
    "bundles",
    "assessment",
    "studies",
    "charts",
    "reports",
    "cli",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which would escape these checks"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def offences(files, barred):
    prefixes = tuple(f"{name}." for name in (*barred, "pages", "benchmarks", "tests"))
    return [
        f"{path} imports {name}"
        for path in files
        for name in imports(path)
        if f"{name}.".startswith(prefixes)
    ]


def test_every_package_and_module_has_its_place():
    packages = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert packages | {path.stem for path in PACKAGE.glob("[!_]*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it_and_never_the_dashboard(layer):
    later = [f"bonecore.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]]
    files = {*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")}
    assert offences(files, [*later, "components"]) == []
    assert offences(files - {PACKAGE / "cli" / "app.py"}, ["streamlit"]) == []


@pytest.mark.parametrize("folder", ["components", "pages"])
def test_the_dashboard_imports_no_page_and_no_command(folder):
    assert offences((PACKAGE.parent / folder).rglob("*.py"), ["bonecore.cli"]) == []


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], {"numpy", "pandas", "streamlit"}),
        (["models"], {"tensorflow", "sklearn", "streamlit"}),
    ],
)
def test_a_command_loads_no_library_that_it_does_not_need(arguments, heavy):
    command = [sys.executable, "-X", "importtime", "-m", "bonecore", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not heavy & {line.rpartition("|")[2].strip() for line in log.splitlines()}
