"""The arguments of every command that reads a table, and its account of the reading."""

import argparse
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bonecore.cli._output import note

if TYPE_CHECKING:
    from bonecore.clinical.variable import Variable
    from bonecore.cohorts.tables import ImportedTable

_MOST_LISTED = 12


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", metavar="TABLE", help="a CSV or Excel file, or - for standard input"
    )
    parser.add_argument(
        "--answer",
        action="append",
        default=[],
        type=_answer,
        metavar="KEY=VALUE",
        help="settle what the table leaves open, such as weight_kg.unit=lb, "
        "sex.codes=1:male,2:female, age.column=Alter, dates=day-first, decimal=comma or sheet=NAME",
    )


def imported_from(
    args: argparse.Namespace,
    variables: Sequence[Variable] = (),
    needed: Collection[str] | None = None,
    *,
    others: str = "Unused",
) -> ImportedTable:
    """An open question about a `needed` column, or by default any, is an error.

    `others` says what becomes of the columns that are neither the catalogue's nor a model's.
    """
    from bonecore.cohorts.tables import import_table

    source = sys.stdin.buffer.read() if args.table == "-" else Path(args.table)
    table = import_table(source, variables=variables, answers=dict(args.answer))
    table.require(needed)
    for column in table.columns:
        if column.header != column.variable.name or column.how not in ("", column.variable.unit):
            how = f" ({column.how})" if column.how else ""
            note(f'Read "{column.header}" as {column.variable.name}{how}.')
    _list(others, [f'"{header}"' for header in table.unused])
    _list("Skipped", [f"row {skipped.row} ({skipped.reason})" for skipped in table.skipped])
    for fault in list(table.faults.values())[:_MOST_LISTED]:
        note(fault)
    return table


def _list(title: str, items: list[str]) -> None:
    if items:
        more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
        note(f"{title}: {', '.join(items[:_MOST_LISTED])}{more}.")


def _answer(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" is not KEY=VALUE, such as weight_kg.unit=lb')
    return key.strip(), value.strip()
