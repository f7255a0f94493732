"""Write one patient's report: a one-page PDF, text for the notes, or a FHIR RiskAssessment."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from bonecore.cli._options import add_model_option
from bonecore.cli._output import add_output_option, check_destinations, emit, note
from bonecore.cli._tables import add_table_arguments, imported_from
from bonecore.errors import InputError

if TYPE_CHECKING:
    from bonecore.assessment.case import Case
    from bonecore.bundles.model import Model

_FORMATS = {".pdf": "pdf", ".txt": "text", ".json": "fhir"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    parser.epilog = "TABLE may also be a saved case (.bonecase) or a FHIR R4 bundle (.json)."
    parser.add_argument("--id", help="which patient, in a table of several")
    add_model_option(parser)
    parser.add_argument(
        "--film-model", metavar="BUNDLE", help="a fused model, for a saved case that has a film"
    )
    parser.add_argument(
        "--format",
        choices=_FORMATS.values(),
        help="default: by the ending of -o (.pdf, .txt or .json), and otherwise text",
    )
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    from bonecore.assessment.assess import assess
    from bonecore.assessment.phrases import film_part
    from bonecore.bundles.store import load_model
    from bonecore.models.fitted.fusion import FusionPredictor

    check_destinations([args.output], [args.table, args.model, args.film_model])
    model = load_model(args.model)
    film_model = load_model(args.film_model) if args.film_model else None
    if film_model and not isinstance(film_model.predictor, FusionPredictor):
        raise InputError(f"--film-model: {film_model.name} is not a model from an image study.")
    assessment = assess(_case(args, model), model, film_model=film_model)
    if film_model:
        note(film_part(assessment))
    match args.format or (args.output and _FORMATS.get(args.output.suffix.lower())):
        case "pdf":
            from bonecore.reports.patient_pdf import patient_pdf

            emit(patient_pdf(assessment), args.output)
        case "fhir":
            from bonecore.reports.fhir import risk_assessment

            emit(risk_assessment(assessment), args.output)
        case _:
            from bonecore.reports.patient_note import text_summary

            emit(text_summary(assessment), args.output)


def _case(args: argparse.Namespace, model: Model) -> Case:
    from bonecore.assessment.case import LIMITS, SUFFIX, Case, read_case

    path = Path(args.table)
    if path.suffix.lower() == SUFFIX:
        case = read_case(LIMITS.read(path), path.name)
    elif path.suffix.lower() == ".json":
        from bonecore.cohorts.fhir import read_fhir
        from bonecore.cohorts.fhir_resources import check_size

        check_size(path.stat().st_size)
        record = read_fhir(path.read_bytes())
        for passed_over in record.passed_over:
            note(f"Not used: {passed_over}")
        case = Case(record.values, record.identifier)
    else:
        case = _row(args, model)
    if args.id is not None and case.identifier != args.id:
        raise InputError(f'{path.name} is for "{case.identifier}", not "{args.id}".')
    return case


def _row(args: argparse.Namespace, model: Model) -> Case:
    from bonecore.reports.clinic_list import case_at, columns_read, patient_names

    table = imported_from(args, model.variables, columns_read(model))
    names = patient_names(table.patients)
    known_as = table.patients.get("id", names).fillna(names)
    chosen = [row for row, identifier in enumerate(known_as) if args.id in (None, identifier)]
    if len(chosen) != 1:
        raise InputError(
            f"The table has {len(chosen)} patients, and a report is for one. Choose with --id."
            if args.id is None
            else f'{len(chosen)} rows have the id "{args.id}", and a report needs exactly one.'
        )
    if fault := table.faults.get(chosen[0]):
        raise InputError(fault)
    return case_at(table.patients, chosen[0], model)
