"""Results go to standard output or `-o`; progress and notes go to standard error."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bonecore.errors import InputError
from bonecore.saving import write_whole


def add_output_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here, not to standard output"
    )


def check_destinations(outputs: Iterable[Path | None], inputs: Iterable[object] = ()) -> None:
    """Before the work starts, so that a slip of the hand costs neither an input nor the run."""
    sources = [s for s in inputs if isinstance(s, str | Path) and Path(s).is_file()]
    taken: set[Path] = set()
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path} cannot be written: give a file in a folder that exists.")
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"Writing to {path} would overwrite an input. Choose another name.")
        if path.resolve() in taken:
            raise InputError(f"{path} is named for two results. Each needs a file of its own.")
        taken.add(path.resolve())


def emit(result: str | bytes, output: Path | None) -> None:
    data = result.encode() if isinstance(result, str) else result
    if output is None:
        _print(data)
    else:
        write_whole(output, data)


def _print(data: bytes) -> None:
    try:
        left = memoryview(data)
        while left:  # unbuffered output takes what fits, and fails only at the next write
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.flush()
    except OSError as error:
        # Or Python would try again as it exits, and print that error too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(error.errno, error.strerror, "Standard output") from error


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """It takes the share done and what is being worked on, and shows only in a terminal."""
    from tqdm import tqdm

    with tqdm(total=1, bar_format="{percentage:3.0f}% {desc}", leave=False, disable=None) as bar:

        def progress(share: float, what: str) -> None:
            bar.n = share
            bar.set_description_str(what)

        yield progress


def note(message: str) -> None:
    print(message, file=sys.stderr)
