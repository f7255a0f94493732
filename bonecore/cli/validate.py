"""Test a model on another table, and optionally recalibrate it to that population."""

import argparse
from pathlib import Path

from bonecore.cli._options import add_model_option, add_outcome_arguments
from bonecore.cli._output import add_output_option, check_destinations, emit, note
from bonecore.cli._tables import add_table_arguments, imported_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    add_model_option(parser)
    add_outcome_arguments(parser)
    parser.add_argument(
        "--new-patients",
        action="store_true",
        help="the model learned from none of them, so the validation is external",
    )
    parser.add_argument(
        "--recalibrate", type=Path, metavar="BUNDLE", help="save a copy set to this population"
    )
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    import msgspec

    from bonecore.assessment.evidence import evidence
    from bonecore.bundles.store import load_model, save_model
    from bonecore.studies.columns import column_named
    from bonecore.studies.external import validate_model
    from bonecore.studies.settings import Settings

    check_destinations([args.output, args.recalibrate], [args.table, args.model])
    model = load_model(args.model)
    table = imported_from(args, model.variables, model.predictor.inputs, others="Not inputs")
    patients = table.require([column_named(table.patients, args.outcome, "--outcome")])
    names = ("outcome", "event", "patient", "labels", "labels_note")
    settings = Settings(**{name: getattr(args, name) for name in names})
    found = validate_model(model, patients, settings, new_patients=args.new_patients)
    for guard in found.guards:
        note(guard.message)
    if args.recalibrate:
        local = found.recalibrated(args.recalibrate.stem)
        save_model(local, args.recalibrate)
        note(f"Saved {args.recalibrate}. {evidence(local.card).summary}")
    emit(msgspec.json.format(msgspec.json.encode(found.validation)) + b"\n", args.output)
