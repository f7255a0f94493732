"""Write the 930 patellar texture features of each radiograph as CSV."""

import argparse
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from bonecore.cli._options import add_jobs_option, add_scheduler_option, add_spacing_option
from bonecore.cli._output import add_output_option, check_destinations, emit, note
from bonecore.errors import InputError
from bonecore.imaging.radiomics import ENGINES, FEATURE_NAMES

if TYPE_CHECKING:
    from bonecore.imaging.batch import Measurement, Request
    from bonecore.imaging.films import Film


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", metavar="IMAGE", help="files, folders or zips")
    placement = parser.add_mutually_exclusive_group()
    placement.add_argument(
        "--center",
        type=_point,
        metavar="X,Y",
        help="the ROI's centre in pixels from the top left; by default it is placed automatically",
    )
    placement.add_argument(
        "--rois", type=Path, metavar="LIST", help="a sheet of centres, with columns file, x and y"
    )
    add_spacing_option(parser)
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0], help="default %(default)s")
    parser.add_argument(
        "--masks", type=Path, metavar="FOLDER", help="also write each film and its mask as NRRD"
    )
    parser.add_argument(
        "--parameters", type=Path, metavar="FILE", help="also write the settings for PyRadiomics"
    )
    add_jobs_option(parser, "films", 8)
    add_scheduler_option(parser)
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from bonecore.cluster import on_cluster
    from bonecore.imaging.batch import measure_films
    from bonecore.imaging.films import list_films
    from bonecore.imaging.radiograph import checked_spacing
    from bonecore.imaging.radiomics.reference import parameter_file, require_pyradiomics

    if args.spacing is not None:
        checked_spacing(args.spacing)
    if args.engine == "pyradiomics":
        require_pyradiomics()
    films = list_films(args.images)
    check_destinations([args.output, args.parameters], [args.rois, *(f.source for f in films)])
    requests = _requests(args, films)
    with on_cluster(args.scheduler):
        measured = measure_films(requests, engine=args.engine, jobs=args.jobs)
        rows = list(tqdm(measured, total=len(requests), unit="film", disable=len(requests) == 1))

    failed = [row for row in rows if not row.features]
    if len(failed) == len(rows):
        others = f"None of the {len(rows)} films gave features. The first: " * (len(rows) > 1)
        raise InputError(f"{others}{failed[0].note}")
    emit(_csv(rows), args.output)
    if args.parameters:
        emit(parameter_file(), args.parameters)
    if failed:
        note(f"{len(failed)} of {len(rows)} films gave no features; the note column says why.")
    if doubted := sum(bool(row.features and row.note) for row in rows):
        cautions = f"{doubted} of {len(rows)} films have a caution in the note column."
        note(cautions if len(rows) > 1 else rows[0].note)


def _point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f'"{text}" is not X,Y in pixels, like 357,1705') from None
    return x, y


def _requests(args: argparse.Namespace, films: list[Film]) -> list[Request]:
    from bonecore.imaging.batch import Request
    from bonecore.imaging.radiograph import Point

    center = args.center and Point(*args.center)
    requests = [Request(film, center, args.spacing) for film in films]
    if args.rois:
        from bonecore.cohorts.roi_list import match_rois, read_roi_list

        listed = read_roi_list(args.rois)
        matched = match_rois([film.name for film in films], listed)
        if unused := {roi.file for roi in listed} - {roi.file for roi in matched}:
            note(f"{len(unused)} of the ROI list's rows went unused, such as {min(unused)}.")
        requests = [
            Request(
                replace(film, problem=film.problem or roi.problem),
                roi.center,
                roi.spacing_mm or args.spacing,
            )
            for film, roi in zip(films, matched, strict=True)
        ]
    if args.masks:  # numbered by row, since a PACS gives the same name to a film of every study
        args.masks.mkdir(parents=True, exist_ok=True)
        requests = [
            replace(each, export_as=args.masks / f"{row:04}-{PurePosixPath(each.film.name).stem}")
            for row, each in enumerate(requests, start=1)
        ]
    return requests


def _csv(rows: list[Measurement]) -> bytes:
    import pandas as pd

    from bonecore.cohorts.roi_list import FORMAT_VERSION
    from bonecore.reports.spreadsheets import to_csv

    # These columns make the table an ROI list too, which can be corrected and given to --rois.
    about = ["file", "note", "x", "y", "spacing_row_mm", "spacing_column_mm", "format_version"]
    blank = (None, None)
    table = pd.DataFrame(
        [
            (row.name, row.note, *(row.center or blank), *(row.spacing_mm or blank), FORMAT_VERSION)
            for row in rows
        ],
        columns=about,
    )
    features = pd.DataFrame([row.features for row in rows], columns=FEATURE_NAMES, dtype=float)
    return to_csv(table.join(features))
