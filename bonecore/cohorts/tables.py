"""Tables as people keep them, read into the catalogue's names and units."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.derived import SOURCES
from bonecore.clinical.variable import Variable, encode
from bonecore.cohorts.sheet_files import Source
from bonecore.cohorts.sheets import Sheet, SkippedRow, find_sheet
from bonecore.cohorts.table_ages import check_ages, read_ages
from bonecore.cohorts.table_columns import Reader, Reading
from bonecore.cohorts.table_headers import BIRTH_DATE, ID, VISIT_DATE, Heading, heading, squash
from bonecore.cohorts.table_levels import read_levels
from bonecore.cohorts.table_numbers import read_numbers, read_undescribed
from bonecore.cohorts.table_questions import Answers, OpenQuestions, Question
from bonecore.cohorts.table_short_rows import with_short_rows
from bonecore.errors import InputError

NO_COLUMN = "none"


@dataclass(frozen=True)
class ColumnRead:
    header: str
    variable: Variable
    how: str  # the unit or the codes, where there is something to say


@dataclass(frozen=True, eq=False)
class ImportedTable:
    """The patients, and an account of how the file was read.

    A cell that could not be read, or that waits on a question, is text in `patients`, so a model
    that uses its column refuses that row.
    """

    patients: pd.DataFrame
    columns: tuple[ColumnRead, ...]
    unused: tuple[str, ...]  # kept in `patients` under these headers
    skipped: tuple[SkippedRow, ...]
    faults: dict[int, str]  # by position in `patients`: rows of which nothing could be read
    questions: tuple[Question, ...]  # still open

    def open_questions(self, needed: Collection[str] | None = None) -> list[Question]:
        """Those about the `needed` columns, or about any."""
        if needed is not None:
            needed = {*needed, *(source for name in needed for source in SOURCES.get(name, ()))}
        found: dict[str, Question] = {}
        for question in self.questions:
            if needed is None or question.variable in needed:
                found.setdefault(question.key, question)
        return list(found.values())

    def require(self, needed: Collection[str] | None = None) -> pd.DataFrame:
        """The patients, once no question about the `needed` columns is open."""
        if questions := self.open_questions(needed):
            raise OpenQuestions(questions)
        return self.patients

    def with_faults(self, notes: pd.Series) -> pd.Series:
        """A model's notes, with the true cause for each row of which nothing could be read."""
        return pd.Series(self.faults, dtype=str).reindex(notes.index).fillna(notes)


def read_table(
    source: Source,
    *,
    variables: Sequence[Variable] = (),
    answers: Answers | None = None,
    needed: Collection[str] | None = None,
) -> pd.DataFrame:
    """A CSV, text or Excel file's patients, under the catalogue's names and a bundle's `variables`.

    What is ambiguous raises an `InputError` that names the entry of `answers` to settle it, such as
    `{"weight_kg.unit": "lb"}`. With `needed`, only doubts about those columns do.
    """
    return import_table(source, variables=variables, answers=answers).require(needed)


def import_table(
    source: Source,
    *,
    variables: Sequence[Variable] = (),
    answers: Answers | None = None,
    today: date | None = None,
) -> ImportedTable:
    answers = answers or {}
    own = [variable for variable in variables if variable != CATALOGUE.get(variable.name)]
    sheet = with_short_rows(find_sheet(source, answers), own)
    known = CATALOGUE | {v.name: v for v in (ID, BIRTH_DATE, VISIT_DATE, *own)}
    _check_keys(answers, known, sheet.cells.columns)
    reader = Reader(_without_misaligned(sheet), answers)
    chosen = _choose_columns(reader, own, known)
    birth, visit = (chosen.pop(v.name, (None,))[0] for v in (BIRTH_DATE, VISIT_DATE))

    how = {}
    for name in sorted(chosen, key=lambda name: name != "height_cm"):  # weights are judged by it
        header, found = chosen[name]
        reading = _identifiers(sheet, header) if name == ID.name else _read(reader, header, found)
        reader.values[name], how[name] = reading.values, reading.how
    values = {name: reader.values[name] for name in chosen}
    columns = [ColumnRead(h, found.variable, how[name]) for name, (h, found) in chosen.items()]
    beside_ages = []  # dates that only vouch for the ages stay in the table
    if birth:
        dates = reader.column(birth), reader.column(visit) if visit else None, today or date.today()
        if "age" in values and values["age"].notna().any():
            reading = check_ages(reader, values["age"], *dates)
            beside_ages = [ColumnRead(birth, BIRTH_DATE, f"ages: {reading.how or 'none changed'}")]
            beside_ages += [ColumnRead(visit, VISIT_DATE, "")] if visit else []
        else:
            reading = read_ages(reader, *dates)
            columns.append(ColumnRead(birth, known["age"], reading.how))
            columns += [ColumnRead(visit, VISIT_DATE, "")] if visit else []
        values["age"] = reading.values
    for question in reader.asked:
        if question.key.endswith(".column") and question.key not in answers:
            values[str(question.variable)] = pd.Series("(which column?)", range(len(sheet.cells)))

    used = {column.header for column in columns}
    unused = [header for header in sheet.cells if header not in used]
    for header in unused:
        # A model must not find a column under its variable's name once it has been set aside.
        name = f"{header} (unused)" if header in known else header
        values[name] = read_undescribed(reader, reader.column(header))
    positions = sheet.cells.index.get_indexer(list(sheet.misaligned)).tolist()
    return ImportedTable(
        patients=pd.DataFrame(values),
        columns=(*columns, *beside_ages),
        unused=tuple(h for h in unused if all(h != column.header for column in beside_ages)),
        skipped=sheet.skipped,
        faults=dict(zip(positions, sheet.misaligned.values(), strict=True)),
        questions=tuple(question for question in reader.asked if question.key not in answers),
    )


def _read(reader: Reader, header: str, found: Heading) -> Reading:
    """A header can mislead: "Calcium" over yes and no is a supplement, not a blood test."""
    variable, key, asked = found.variable, f"{found.variable.name}.column", len(reader.asked)
    read = read_numbers if variable.kind == "number" else read_levels
    reading = read(reader, reader.column(header), found)
    if header == variable.name or found.unit or len(reader.asked) > asked:
        return reading
    given = reading.values.dropna().head(1000)
    wrong = given[
        ~variable.allows(encode(given.to_frame(variable.name), [variable]).to_numpy()[:, 0])
    ]
    if len(wrong) > max(len(given) / 2, 1):
        text = (
            f'"{header}" holds such as "{wrong.iloc[0]}". Should {variable.label} be read from it?'
        )
        reader.ask(Question(key, text, (header, NO_COLUMN), variable.name))
    return reading


def _check_keys(answers: Answers, known: Collection[str], headers: Collection[str]) -> None:
    for key in answers.keys() - {"sheet", "encoding", "decimal", "dates"}:
        name, _, topic = key.rpartition(".")
        if name not in known or topic not in ("column", "unit", "codes"):
            raise InputError(
                f'"{key}" is not something that can be answered. Expected sheet, encoding, '
                "decimal, dates, or a variable's name with .column, .unit or .codes."
            )
        if topic == "column" and answers[key] not in (*headers, NO_COLUMN):
            raise InputError(f'{key}: the table has no column "{answers[key]}".')


def _without_misaligned(sheet: Sheet) -> Sheet:
    if not sheet.misaligned:
        return sheet
    cells = sheet.cells.copy()
    cells.loc[list(sheet.misaligned)] = ""
    return replace(sheet, cells=cells)


def _choose_columns(
    reader: Reader, own: Sequence[Variable], known: dict[str, Variable]
) -> dict[str, tuple[str, Heading]]:
    """For each variable that the table has, its column."""
    cells = reader.sheet.cells
    told = {
        header: key.removesuffix(".column")
        for key, header in reader.answers.items()
        if key.endswith(".column") and header in cells
    }
    candidates: dict[str, dict[str, Heading]] = defaultdict(dict)
    for header in cells:
        found = heading(header, own)
        if header in told and (found is None or found.variable.name != told[header]):
            found = Heading(known[told[header]], doubtful=True)
        if found:
            candidates[found.variable.name][header] = found

    has_ages = reader.answers.get("age.column") != NO_COLUMN and any(
        cells[header].ne("").any() for header in candidates.get("age", ())
    )
    chosen = {}
    for name, headings in candidates.items():
        likely = _likeliest(headings, cells)
        if name == ID.name:
            likely = [min(likely, key=_rank_as_identifier)]
        header = likely[0]
        key = f"{name}.column"
        if key in reader.answers or len(likely) > 1 or headings[header].doubtful:
            label, quoted = known[name].label, " or ".join(f'"{h}"' for h in headings)
            text = f"{label}: should it be read from {quoted}?"
            # Dates matter only as the source of an age.
            about = "age" if known[name] in (BIRTH_DATE, VISIT_DATE) else name
            if about != name and has_ages and key not in reader.answers:
                continue
            header = reader.ask(Question(key, text, (*headings, NO_COLUMN), about)) or NO_COLUMN
        if header in headings:
            chosen[name] = header, headings[header]
    return chosen


def _likeliest(headings: dict[str, Heading], cells: pd.DataFrame) -> list[str]:
    """An empty column, a doubtful header or a mere copy is no rival to another."""
    if len(headings) == 1:
        return list(headings)
    headers = [header for header in headings if cells[header].ne("").any()] or list(headings)[:1]
    headers = [header for header in headers if not headings[header].doubtful] or headers
    return list({(headings[h].unit, *cells[h]): h for h in reversed(headers)}.values())[::-1]


def _rank_as_identifier(header: str) -> int:
    names = [squash(name) for name in (ID.name, ID.label, *ID.synonyms)]
    return names.index(squash(header)) if squash(header) in names else len(names)


def _identifiers(sheet: Sheet, header: str) -> Reading:
    identifiers = sheet.cells[header].astype(object).replace("", np.nan)
    if header != sheet.cells.columns[0]:  # only a misaligned row's first cell is surely its own
        identifiers = identifiers.mask(identifiers.index.isin(list(sheet.misaligned)))
    return Reading(identifiers.astype(str).reset_index(drop=True))
