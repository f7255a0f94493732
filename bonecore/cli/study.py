"""Run an image study: from a folder of knee films and a sheet to a fused model."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bonecore.cli._options import add_label_arguments, add_scheduler_option, name_list
from bonecore.cli._output import check_destinations, emit, note, progress_bar
from bonecore.cli._tables import add_table_arguments, imported_from
from bonecore.errors import InputError
from bonecore.studies.settings import LABEL_METHODS

if TYPE_CHECKING:
    from collections.abc import Iterable

    from bonecore.studies.images.survey import Exclusion


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("films", type=Path, metavar="FILMS", help="a folder or zip of radiographs")
    add_table_arguments(parser)
    add("--outcome", metavar="COLUMN", help="default: the T-score, or else the bone status")
    add_label_arguments(parser, LABEL_METHODS)
    add("--view", choices=("lateral", "frontal"), help="default: the commoner")
    add("--spacing", type=float, metavar="MM", help="for the files that have no scale")
    add("--rois", type=Path, metavar="LIST", help="reviewed ROIs; other films keep the proposal")
    add("--second-reader", type=Path, metavar="LIST", help="for the ICC; default: shifted ROIs")
    add("--least-icc", type=float, metavar="ICC", help="keep only features this repeatable")
    add("--resample", type=float, metavar="MM", help="bring every film to this spacing")
    add(
        "--inputs",
        type=name_list,
        default=(),
        metavar="A,B",
        help="of the clinical stream; default: age, sex and weight",
    )
    add("--clinical", default="logistic", metavar="KIND", help="that stream's model, as in train")
    add("--dtct", action="store_true", help="also train the DTCT, and fuse it")
    add("--save", choices=("texture", "dtct"), default="texture", help="the image stream to keep")
    add("--folds", type=int, default=10, metavar="N")
    add("--repeats", type=int, default=20, metavar="N")
    add("--seed", type=int, default=0, metavar="N")
    add("--check", action="store_true", help="only match the films, and say who is left out")
    add_scheduler_option(parser)
    add("-o", "--output", type=Path, metavar="BUNDLE", help="without it, nothing is saved")
    add("--report", type=Path, metavar="FILE", help="an HTML report, arranged by CLEAR")
    add("--icc", type=Path, metavar="FILE", help="each feature's ICC, as CSV")


def run(args: argparse.Namespace) -> None:
    from bonecore.bundles.store import save_model
    from bonecore.cluster import on_cluster
    from bonecore.imaging.films import list_films
    from bonecore.reports.card import table_text
    from bonecore.reports.image_study import image_study_report
    from bonecore.reports.spreadsheets import to_csv
    from bonecore.saving import write_whole
    from bonecore.studies.images.run import run_image_study
    from bonecore.studies.images.settings import Analysis, Intake
    from bonecore.studies.images.sheet import column_uses, columns_needed
    from bonecore.studies.images.survey import survey_films
    from bonecore.studies.images.worklist import Worklist

    intake, analysis = _settings(Intake, args), _settings(Analysis, args)
    if args.save == "dtct" and not args.dtct:
        raise InputError("--save dtct needs --dtct.")
    films = list_films([args.films])
    lists = (args.rois, args.second_reader)
    sources = {args.table, *lists, *(film.source for film in films)}
    check_destinations([args.output, args.report, args.icc], sources)
    listed = [path and path.read_bytes() for path in lists]
    needed = columns_needed(intake.outcome, analysis.inputs)
    table = imported_from(args, needed=needed, others="Other columns").patients
    for use, header in column_uses(table):
        note(f'Read "{header}" as {use}.')

    with on_cluster(args.scheduler), progress_bar() as progress:
        survey = survey_films(args.films, films, table, intake, progress)
    _note_exclusions(survey.excluded)
    if survey.without_film:
        note(f"Rows with no film: {', '.join(survey.without_film)}.")
    if args.check:
        emit(table_text(survey.flow()) + "\n", None)
        return
    first, second = (None if data is None else Worklist.read(survey.films, data) for data in listed)
    with on_cluster(args.scheduler), progress_bar() as progress:
        result = run_image_study(
            survey, first or Worklist(survey.films), second, analysis, progress
        )
    _note_exclusions(result.excluded[len(survey.excluded) :])
    note(result.verdict(args.save))
    if args.output:
        save_model(result.model(args.save).with_card(name=args.output.stem), args.output)
    if args.report:
        write_whole(args.report, image_study_report("Image study", result, args.save))
    if args.icc:
        write_whole(args.icc, to_csv(result.icc_table()))
    emit("\n\n".join(map(table_text, (*result.findings, *result.patellar))) + "\n", None)


def _settings(kind: Any, args: argparse.Namespace) -> Any:
    return kind(**{field.name: getattr(args, field.name) for field in fields(kind)})


def _note_exclusions(excluded: Iterable[Exclusion]) -> None:
    for exclusion in excluded:
        note(f"Left out {exclusion.name}: {exclusion.why}")
