"""NHANES tables, from a folder or from CDC's site."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
import pooch
import pyreadstat

from bonecore.errors import InputError
from bonecore.saving import DISK_FULL, drafted, is_disk_full

CDC_URL = "https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/{year}/DataFiles/{table}.xpt"
FIRST_YEAR = {"": 1999, "B": 2001, "C": 2003, "D": 2005, "E": 2007, "F": 2009, "H": 2013}
_RECORD_BYTES = 80

Progress = Callable[[int, int, str], None]  # tables done, tables in all, the next one's name


def download_folder() -> Path:
    return pooch.os_cache("bonecore") / "nhanes"


def download(tables: Sequence[str], progress: Progress | None = None) -> Path:
    """Fetch the tables that the download folder lacks, so an interrupted run resumes."""
    folder = download_folder()
    pooch.get_logger().setLevel("WARNING")
    for done, table in enumerate(tables):
        if progress:
            progress(done, len(tables), table)
        try:
            read_xpt(folder, table, header_only=True)
        except InputError:  # it is absent, or has been damaged since
            _fetch(table, folder)
    return folder


def _fetch(table: str, folder: Path) -> None:
    url = CDC_URL.format(year=FIRST_YEAR.get(table.rpartition("_")[2], 1999), table=table)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with drafted(folder / f"{table}.xpt") as draft:
            pooch.retrieve(url, known_hash=None, fname=draft.name, path=draft.parent)
            # CDC answers for a moved file with a web page, which must not pass for the table.
            read_xpt(draft.parent, table, header_only=True)
    except (OSError, InputError) as error:  # a failed request is an OSError too
        advice = (
            "Try again to resume, or put CDC's .xpt files in a folder and read them from there."
        )
        if isinstance(error, OSError) and is_disk_full(error):
            advice = DISK_FULL
        raise InputError(
            f"{table} could not be downloaded from {url} to {folder}. {advice}"
        ) from error


def read_xpt(folder: Path, table: str, *, header_only: bool = False) -> pd.DataFrame:
    """One table, indexed by respondent, with its variables' names in capitals."""
    try:
        # CDC has served both .XPT and .xpt.
        path = next((p for p in folder.iterdir() if p.name.upper() == f"{table}.XPT"), None)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} is not a folder that can be read.") from error
    if path is None:
        raise InputError(f"{folder} has no {table}.xpt. It should hold CDC's NHANES files.")
    if path.stat().st_size % _RECORD_BYTES:  # the reader would quietly give fewer people
        raise InputError(f"{path} is cut short, or is not an NHANES transport file.")
    try:
        rows, _ = pyreadstat.read_xport(path, encoding="latin1", metadataonly=header_only)
        return rows.rename(columns=str.upper).set_index("SEQN")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, KeyError) as error:
        raise InputError(f"{path} is not an NHANES transport file. Is it incomplete?") from error
