"""Score each patient in a CSV or Excel table."""

import argparse

from bonecore.cli._options import add_model_option
from bonecore.cli._output import add_output_option, check_destinations, emit, note
from bonecore.cli._tables import add_table_arguments, imported_from
from bonecore.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    add_model_option(parser)
    parser.add_argument(
        "--explain", action="store_true", help="add shap_base and a shap_ column for each variable"
    )
    parser.add_argument(
        "--class", dest="target", metavar="CLASS", help="the one to explain; default: the last"
    )
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    from bonecore.bundles.store import load_model
    from bonecore.clinical.derived import SOURCES
    from bonecore.explain.explanation import target_column
    from bonecore.reports.spreadsheets import to_csv, to_excel

    check_destinations([args.output], [args.table, args.model])
    model = load_model(args.model)
    target_column(model.classes, model.pairs, args.target)
    table = imported_from(args, model.variables, [variable.name for variable in model.variables])
    if absent := [name for name in model.required if name not in {*table.patients, *SOURCES}]:
        raise InputError(
            f"{model.name} needs a column for {', '.join(absent)}. If the table has one under "
            f"another name, add --answer {absent[0]}.column=HEADER."
        )
    result = model.predict(table.patients)
    result["note"] = table.with_faults(result["note"])
    if args.explain or args.target:
        result = result.join(model.explain(table.patients).table(args.target))
    as_workbook = args.output and args.output.suffix.lower() == ".xlsx"
    emit(to_excel(result) if as_workbook else to_csv(result), args.output)
    if refused := result[f"p_{model.classes[0]}"].isna().sum():
        note(f"{refused:,} of {len(result):,} rows could not be scored; `note` says why.")
