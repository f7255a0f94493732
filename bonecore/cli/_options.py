"""The options that more than one command has."""

import argparse
import os

from bonecore.studies.settings import TABLE_LABELS


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="bone-status", metavar="NAME_OR_PATH", help="default: %(default)s"
    )


def add_jobs_option(parser: argparse.ArgumentParser, work: str, most: int) -> None:
    parser.add_argument(
        "--jobs",
        type=_job_count,
        default=min(os.process_cpu_count() or 1, most),
        metavar="N",
        help=f"{work} to work on at once, without a scheduler (default %(default)s)",
    )


def add_scheduler_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on this Dask cluster, such as tls://HOST:8786; it receives the patients' data",
    )


def add_spacing_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spacing",
        type=float,
        metavar="MM",
        help="millimetres a pixel; needed for a file with no scale, and outranks the file's own",
    )


def add_outcome_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--outcome", required=True, metavar="COLUMN", help="two or three classes, or a T-score")
    add("--event", metavar="CLASS", help="the class to predict, where that is not plain")
    add("--patient", metavar="COLUMN", help="tells patients apart; found if not named")
    add_label_arguments(parser, TABLE_LABELS)


def add_label_arguments(parser: argparse.ArgumentParser, choices: tuple[str, ...]) -> None:
    add = parser.add_argument
    add(
        "--labels",
        type=lambda text: "DXA" if text.lower() == "dxa" else text.lower(),
        choices=choices,
        help="how the outcome was measured; a bone status model counts only with DXA",
    )
    add("--labels-note", default="", metavar="TEXT", help="sites, scanner and reference")


def _job_count(text: str) -> int:
    if not (text.isdecimal() and int(text) >= 1):
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number of at least 1')
    return int(text)


def name_list(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())
