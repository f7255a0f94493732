"""Rebuild a shipped model from the public data."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from bonecore.cli._output import check_destinations, note
from bonecore.studies import recipes

_BUNDLES = [
    module.name.replace("_", "-")
    for module in pkgutil.iter_modules(recipes.__path__)
    if not module.name.startswith("_")
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    others = ["lateral-reference", "patella-finder", "simulated-cohort"]
    parser.add_argument("name", choices=[*_BUNDLES, *others])
    parser.add_argument(
        "--data", type=Path, required=True, metavar="DIR", help="the folder of public data sets"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here, not over the shipped file"
    )


def run(args: argparse.Namespace) -> None:
    check_destinations([args.output])
    note(f"Rebuilding {args.name}. This takes minutes.")
    if args.name == "patella-finder":
        from bonecore.studies.finder import rebuild

        rebuild(args.data, args.output)
    elif args.name == "lateral-reference":
        from bonecore.studies.recipes._lateral_reference import lateral_reference

        lateral_reference(args.data).save(args.output)
    elif args.name == "simulated-cohort":
        from bonecore.cohorts.simulated import save_summary
        from bonecore.studies.recipes._nhanes import cohort

        save_summary(cohort(args.data), args.output)
    else:
        from bonecore.bundles.store import SHIPPED, SUFFIX, save_model

        recipe = import_module(f"{recipes.__name__}.{args.name.replace('-', '_')}")
        save_model(recipe.build(args.data), args.output or SHIPPED / f"{args.name}{SUFFIX}")
