"""Train and validate models on a table, and save the best as a bundle."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from bonecore.cli._options import (
    add_jobs_option,
    add_outcome_arguments,
    add_scheduler_option,
    name_list,
)
from bonecore.cli._output import check_destinations, emit, note, progress_bar
from bonecore.cli._tables import add_table_arguments, imported_from
from bonecore.errors import InputError
from bonecore.models.registry import IMPUTERS, KINDS, SAMPLERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_arguments(parser)
    add_outcome_arguments(parser)
    add = parser.add_argument
    names: dict[str, Any] = {"action": "extend", "type": name_list, "default": [], "metavar": "A,B"}
    add(
        "--model", dest="kinds", **names, help=f"default: the protocol's. Kinds: {', '.join(KINDS)}"
    )
    add(
        "--protocol",
        default="default",
        metavar="NAME",
        help="default, or a paper's: ra, fracture, osteoarthritis, patellar",
    )
    add("--inputs", **names, help="default: every usable column")
    add("--exclude", **names, help="columns not to use")
    add("--keep", **names, help="columns to use although a guard would leave them out")
    add("--folds", type=int, metavar="N")
    add("--repeats", type=int, metavar="N")
    add("--imputer", choices=IMPUTERS)
    add("--sampler", choices=SAMPLERS)
    add("--without", metavar="COLUMN=VALUE", help="patellar: rerun without this subgroup")
    add("--seed", type=int, default=0, metavar="N")
    add_jobs_option(parser, "folds", 5)
    add_scheduler_option(parser)
    add("-o", "--output", type=Path, metavar="BUNDLE", help="without it, nothing is saved")
    add("--report", type=Path, metavar="FILE", help="an HTML report, arranged by TRIPOD+AI")


def run(args: argparse.Namespace) -> None:
    from bonecore.assessment.evidence import evidence
    from bonecore.bundles.store import save_model
    from bonecore.cluster import on_cluster
    from bonecore.reports.card import table_text
    from bonecore.saving import write_whole
    from bonecore.studies.export import NOT_EXPORTED, study_model
    from bonecore.studies.plan import columns_needed, plan_study
    from bonecore.studies.run import run_plan
    from bonecore.studies.settings import Settings
    from bonecore.studies.workspace import Origin

    given = {field.name: getattr(args, field.name) for field in fields(Settings)}
    settings = Settings(**{k: tuple(v) if isinstance(v, list) else v for k, v in given.items()})  # type: ignore[arg-type]
    check_destinations([args.output, args.report], [args.table])
    if args.output and settings.kinds and not any(KINDS[kind].exports for kind in settings.kinds):
        raise InputError(NOT_EXPORTED)
    table = imported_from(args, needed=(), others="Read as they are")
    plan = plan_study(table.require(columns_needed(table.patients, settings)), settings)
    for guard in plan.cohort.guards:
        note(guard.message)
    note(f"{plan.preset.title} on {len(plan.cohort.inputs):,} inputs: {plan.duration}.")
    with on_cluster(args.scheduler), progress_bar() as progress:
        result = run_plan(plan, progress, jobs=args.jobs)
    if args.output:
        model = study_model(result, args.output.stem)
        save_model(model, args.output)
        note(f"Saved {result.entry().label} as {args.output}. {evidence(model.card).summary}")
    if args.report:
        from bonecore.reports.study import study_report

        origin = Origin(Path(args.table).name, dict(args.answer))
        title = f"{result.cohort.outcome.column} in {origin.name}"
        write_whole(args.report, study_report(title, origin, result))
    tables = (result.leaderboard, *result.tables, *(curves.table for curves in result.curves))
    emit("\n\n".join(map(table_text, tables)) + "\n", None)
