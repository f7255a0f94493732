"""The `bonecore` command.

Each subcommand is a module here with `add_arguments(parser)` and `run(args)`. A module imports
the core inside `run`, so that `--help` loads none of the scientific libraries.
"""

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from bonecore import __version__
from bonecore.errors import InputError
from bonecore.saving import disk_problem


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bonecore", description="Bone status from clinical variables and knee radiographs."
    )
    parser.add_argument("--version", action="version", version=f"bonecore {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(__path__):
        if not found.name.startswith("_"):
            module = import_module(f"{__name__}.{found.name}")
            command = commands.add_parser(
                found.name, help=module.__doc__, description=module.__doc__
            )
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        return 0
    except InputError as error:
        print(f"bonecore: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        file = f"{error.filename}: " if error.filename else ""
        print(f"bonecore: {file}{disk_problem(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
