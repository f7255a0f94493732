"""List the shipped models, or print one model's card."""

import argparse

from bonecore.cli._output import add_output_option, check_destinations, emit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="NAME_OR_PATH")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_output_option(parser)


def run(args: argparse.Namespace) -> None:
    import json

    from bonecore.bundles.store import load_model, shipped_names
    from bonecore.reports.card import card_data, card_text, overview, table_text

    check_destinations([args.output], [args.model])
    models = [load_model(name) for name in ([args.model] if args.model else shipped_names())]
    if args.json:
        cards = [card_data(model) for model in models]
        text = json.dumps(cards[0] if args.model else cards, indent=2) + "\n"
    else:
        text = card_text(models[0]) if args.model else table_text(overview(models)) + "\n"
    emit(text, args.output)
