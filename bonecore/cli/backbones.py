"""Measure how much the public knee films tell frozen pretrained backbones about bone status."""

import argparse
from pathlib import Path

from bonecore.cli._output import add_output_option, check_destinations, emit, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "backbones",
        nargs="+",
        metavar="BACKBONE",
        help="a Transformers vision model: its folder, or its name on the Hugging Face hub, from "
        "which it is then downloaded, such as facebook/dinov2-small",
    )
    parser.add_argument(
        "--data", type=Path, required=True, metavar="DIR", help="the folder of public data sets"
    )
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    from bonecore.reports.card import table_text
    from bonecore.studies.image_signal.experiment import image_signal

    check_destinations([args.output])
    note("Reading the films with each backbone. This takes minutes.")
    tables = image_signal(args.data, args.backbones)
    emit("\n\n".join(map(table_text, tables)) + "\n", args.output)
