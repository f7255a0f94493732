"""Rows of text, held so that each distinct text is looked at once, and how many there may be."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from bonecore.errors import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 20_000_000


def check_size(rows: int, columns: int) -> None:
    sizes = {"rows": (rows, MAX_ROWS), "columns": (columns, MAX_COLUMNS)}
    for what, (size, limit) in (sizes | {"cells": (rows * columns, MAX_CELLS)}).items():
        if size > limit:
            raise InputError(
                f"The table has at least {size:,} {what}, over the limit of {limit:,}. "
                "Split it, or delete what lies outside it."
            )


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows are numbered from 1, as in the file: row 0 is empty."""

    texts: list[str]  # the distinct ones, "" first
    codes: np.ndarray  # each cell's position among them, with short rows padded
    lengths: np.ndarray  # of the rows as written
    name: str = ""  # a worksheet's
    separator: str = ""  # a text file's

    def row(self, number: int) -> list[str]:
        return [self.texts[code] for code in self.codes[number, : self.lengths[number]].tolist()]

    def filled(self) -> np.ndarray:
        return np.flatnonzero(self.codes.any(axis=1))

    def rows_with(self, test: Callable[[str], object]) -> np.ndarray:
        """For each row, whether some cell passes the test."""
        passes = np.fromiter(map(bool, map(test, self.texts)), bool, len(self.texts))
        if not passes.any():
            return np.zeros(len(self.codes), bool)
        return passes[self.codes].any(axis=1)


class _Codes(dict[str, int]):
    """Numbers each text when it is first looked up. Spaces around a text make it no other."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.texts = [""]

    def __missing__(self, text: str) -> int:
        if (tidy := text.strip()) != text:
            code = self[tidy]
        else:
            code = len(self.texts)
            self.texts.append(text)
        self[text] = code
        return code


def grid_of(
    rows: Iterable[Sequence[str]], height: int, *, name: str = "", separator: str = ""
) -> Grid:
    """From at most `height` rows, each of which is let go as soon as it has been read."""
    lengths, codes = [0], _Codes()

    def measured() -> Iterator[Sequence[str]]:
        widest = 0
        for row in rows:
            lengths.append(length := len(row))
            if length > widest:
                check_size(height - 1, widest := length)
            yield row

    flat = np.fromiter(map(codes.__getitem__, chain.from_iterable(measured())), np.int32)
    ends = np.array(lengths)
    written = np.arange(ends.max()) < ends[:, None]
    padded = np.zeros(written.shape, np.int32)
    padded[written] = flat
    return Grid(codes.texts, padded, ends, name, separator)
