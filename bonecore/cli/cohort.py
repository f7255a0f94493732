"""Write a public or simulated cohort as CSV."""

import argparse
from pathlib import Path

from bonecore.cli._output import add_output_option, check_destinations, emit, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources = parser.add_subparsers(dest="source", required=True)
    nhanes = sources.add_parser("nhanes", help="adults of 40 or more with DXA, 2005-2014")
    nhanes.add_argument(
        "--from",
        dest="folder",
        type=Path,
        metavar="DIR",
        help="a folder of CDC's .xpt files; without it they are downloaded",
    )
    add_output_option(nhanes)
    simulated = sources.add_parser("simulated", help="made-up patients, for trying things out")
    simulated.add_argument("--rows", type=int, default=1000)
    simulated.add_argument("--seed", type=int, default=0)
    add_output_option(simulated)


def run(args: argparse.Namespace) -> None:
    from bonecore.cohorts.nhanes import nhanes
    from bonecore.cohorts.simulated import simulated_cohort
    from bonecore.reports.spreadsheets import to_csv

    check_destinations([args.output])
    if args.source == "nhanes":
        cohort = nhanes(args.folder, lambda done, of, table: note(f"{done + 1}/{of} {table}"))
    else:
        cohort = simulated_cohort(args.rows, seed=args.seed)
    emit(to_csv(cohort), args.output)
