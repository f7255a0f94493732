"""The sheet of an image study: each row's patient, label and dates, and the film that it is for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from bonecore.clinical.bone_status import CLASSES
from bonecore.clinical.catalogue import CATALOGUE
from bonecore.cohorts.roi_list import path_endings, path_parts
from bonecore.cohorts.table_ages import both_ways
from bonecore.cohorts.table_cells import is_unknown
from bonecore.cohorts.table_headers import VISIT_DATE, heading, squash
from bonecore.cohorts.table_levels import code_of
from bonecore.errors import InputError
from bonecore.studies.columns import YES_NO, column_named, words
from bonecore.studies.images.settings import USUAL_INPUTS
from bonecore.studies.outcome import class_names

_HEADERS = {
    "file": r"(file|image|film|radiograph|xray|path)(name|file|path)?",
    "diagnosis": r"diagnosis|bonestatus",
    "scanner": r"scanner|device|machine|manufacturer",
    "implant": r"(knee)?(implant|prosthesis|arthroplasty|replacement)|tk[ar]",
    "dxa": r"(de?xa|bmd)(scan|exam)?date|date(of)?(de?xa|bmd)(scan)?",
    "taken": r"(film|xray|radiograph|image)date|date(of)?(film|xray|radiograph|image)",
}


@dataclass(frozen=True)
class Row:
    patient: str
    status: str | None  # one of the three classes
    disputed: bool  # the T-score and the diagnosis beside it disagree
    values: dict[str, float | str]  # the catalogue's variables
    file: str = ""
    scanner: str = ""
    implant: bool = False
    dxa: date | None = None
    taken: date | None = None


def columns_needed(outcome: str | None, inputs: Sequence[str]) -> set[str]:
    """Those about which no question of the sheet's reading may stay open."""
    named = (heading(name) for name in (outcome or "t_score", *(inputs or USUAL_INPUTS)))
    return {"id", "age", "bone_status", *(found.variable.name for found in named if found)}


def outcome_column(table: pd.DataFrame, named: str | None) -> str:
    if named:
        return column_named(table, named, "--outcome")
    for name in ("t_score", "bone_status"):
        if name in table and table[name].notna().any():
            return name
    raise InputError('The sheet has no "T-score" or "Bone status". Name the column with --outcome.')


def study_columns(headers: Sequence[str]) -> dict[str, str]:
    """The headers that only an image study reads. A plain "Date" beside a T-score is the DXA's."""
    plain = [name for name in headers if (found := heading(name)) and found.variable == VISIT_DATE]
    return ({"dxa": plain[0]} if plain else {}) | {
        key: header
        for key, pattern in _HEADERS.items()
        for header in reversed(headers)
        if re.fullmatch(pattern, squash(header))
    }


def column_uses(table: pd.DataFrame) -> list[tuple[str, str]]:
    """Each of those headers, after what it is taken for."""
    said = {"dxa": "the DXA's date", "taken": "the film's date"}
    found = study_columns(table.columns.tolist())
    return [(said.get(key, f"the {key}"), header) for key, header in found.items()]


def read_rows(table: pd.DataFrame, outcome: str) -> list[Row]:
    table = table.reset_index(drop=True)
    headers = study_columns(table.columns.tolist())
    if "id" not in table and "file" not in headers:
        raise InputError('The sheet needs a "Patient id" or a "File" column to match the films by.')
    statuses = class_names(table, outcome)
    if not statuses.isin(CLASSES).any():
        raise InputError(f'"{outcome}" holds neither T-scores nor {", ".join(CLASSES)}.')
    diagnoses = class_names(table, headers.get("diagnosis", outcome))
    disputed = statuses.isin(CLASSES) & diagnoses.isin(CLASSES) & (statuses != diagnoses)

    def texts(key: str) -> list[str]:
        cells = table.get(headers.get(key, key), [np.nan] * len(table))
        return ["" if pd.isna(cell) else re.sub(r"\.0$", "", str(cell).strip()) for cell in cells]

    ids, files, scanners = texts("id"), texts("file"), texts("scanner")
    dxa, taken = _dates(texts("dxa"), texts("taken"))
    implants = list(map(_is_implant, texts("implant")))
    known = table[[name for name in table if name in CATALOGUE]]
    return [
        Row(
            patient=ids[row],
            status=statuses[row] if statuses[row] in CLASSES else None,
            disputed=bool(disputed[row]),
            values={str(name): cell for name, cell in cells.items() if pd.notna(cell)},
            file=files[row],
            scanner=scanners[row],
            implant=implants[row],
            dxa=dxa[row],
            taken=taken[row],
        )
        for row, cells in enumerate(known.to_dict("records") or [{}] * len(table))
    ]


def patient_key(identifier: str) -> str:
    """A spreadsheet drops the leading zeros that a PACS keeps."""
    text = identifier.strip().casefold()
    return (text.lstrip("0") or "0") if text.isdecimal() else text


class Matcher:
    """A row that names a file is for that file. Any other is for every film of its patient."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._by_file: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._by_patient: dict[str, list[int]] = defaultdict(list)
        self._patients = {patient_key(row.patient) for row in rows if row.patient}
        for position, row in enumerate(rows):
            if row.file:
                self._by_file[path_parts(row.file)].append(position)
            elif row.patient:
                self._by_patient[patient_key(row.patient)].append(position)

    def rows_for(self, path: str, name: str, header_id: str | None) -> list[int]:
        """By file, or by the id in the film's name, its header or its folder's name."""
        for ending in path_endings(path):
            if ending in self._by_file:
                return self._by_file[ending]
        file = PurePosixPath(name)
        names = [file.stem, re.split(r"[_ ]", file.stem)[0], *file.parent.parts]
        # A bare number is more often a count than an id. It yields to a header, even to one that
        # is not in the sheet, and of several numbers only the outermost can be the patient's.
        numbers = [text for text in (*file.parent.parts, names[1]) if text.isdecimal()]
        worded = [text for text in names if not text.isdecimal()]
        keys = map(patient_key, (*worded, *([header_id] if header_id else numbers[:1])))
        return next((self._by_patient[key] for key in keys if key in self._by_patient), [])

    def is_anothers(self, header_id: str | None, row: Row) -> bool:
        """Whether a film's header names a different patient of the sheet."""
        key = patient_key(header_id or "")
        return key in self._patients and key != patient_key(row.patient)


def _is_implant(cell: str) -> bool:
    """People write its side or its kind, such as "left" or "TKR", as often as "yes"."""
    denied = YES_NO.get(code_of(cell)) == "no" or re.match(r"(no|nil|native)\b", words(cell))
    return not (denied or is_unknown(cell))


def _dates(*columns: list[str]) -> list[list[date | None]]:
    """One sheet writes all its dates the same way round."""
    read = {text: both_ways(text, date.today()) for column in columns for text in column}
    for text, both in read.items():
        # Taken for no date at all, "March 2019" would keep a film however old its DXA.
        if both == (None, None) and re.search(r"[1-9]", text):
            raise InputError(
                f'In the sheet, "{text}" is not a whole date. Write it as 2024-03-31, or clear it.'
            )
    orders = {both.index(None) for both in read.values() if both.count(None) == 1}
    doubtful = [text for text, both in read.items() if None not in both and both[0] != both[1]]
    if doubtful and len(orders) != 1:
        raise InputError(
            f'In the sheet, the date "{doubtful[0]}" could have the day or the month first. '
            "Write the dates as 2024-03-31."
        )
    month_first = orders == {0}
    return [
        [read[text][month_first] or read[text][not month_first] for text in column]
        for column in columns
    ]
