"""The option of the commands whose work can go to a cluster."""

import argparse


def add_scheduler_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on this Dask cluster, such as tls://HOST:8786; it receives the patients' data",
    )
