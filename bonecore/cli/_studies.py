"""What `train` and `validate` share: the outcome's options, and a safe place for a bundle."""

import argparse
from pathlib import Path

from bonecore.errors import InputError


def add_outcome_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--outcome", required=True, metavar="COLUMN", help="two or three classes, or a T-score")
    add("--event", metavar="CLASS", help="the class to predict, where that is not plain")
    add("--patient", metavar="COLUMN", help="tells patients apart; found if not named")
    add_label_arguments(parser, "not-bone-status")


def add_label_arguments(parser: argparse.ArgumentParser, *more: str) -> None:
    add = parser.add_argument
    add(
        "--labels",
        type=lambda text: "DXA" if text.lower() == "dxa" else text.lower(),
        choices=("DXA", "ultrasound", "other", *more),
        help="how the outcome was measured; a bone status model counts only with DXA",
    )
    add("--labels-note", default="", metavar="TEXT", help="sites, scanner and reference")


def check_destination(path: Path, *sources: str) -> None:
    """Before the work, so that none is lost to a slip in the path."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: it must name a file in a folder that exists.")
    for source in sources:
        if path.exists() and Path(source).exists() and path.samefile(source):
            raise InputError(f"{path} would overwrite {source}. Choose another file.")
