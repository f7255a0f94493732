"""A table's upload, its open questions and the account of how it was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.cohorts.sheet_files import MAX_MEGABYTES
from bonecore.cohorts.table_headers import BIRTH_DATE, ID
from bonecore.cohorts.table_questions import OpenQuestions, Question
from bonecore.cohorts.tables import NO_COLUMN, ImportedTable, import_table
from components.access import upload_megabytes
from components.page import input_errors
from components.text import plain, text_table
from components.uploads import is_fresh, take_upload

_MOST_LISTED = 40


@dataclass
class _Upload:
    """Kept apart from the widgets, whose state Streamlit drops on a change of page."""

    name: str
    data: bytes
    answers: dict[str, str] = field(default_factory=dict)
    table: ImportedTable | None = None
    read_with: object = None

    def read(self, variables: Sequence[Variable]) -> ImportedTable:
        own = [variable for variable in variables if variable != CATALOGUE.get(variable.name)]
        if self.table is None or self.read_with != (own, self.answers):
            self.table = None
            with st.spinner("Reading the table"):
                self.table = import_table(self.data, variables=own, answers=self.answers)
            self.read_with = own, dict(self.answers)
        return self.table


def table_input(
    key: str,
    *,
    variables: Sequence[Variable] = (),
    needed: Collection[str] | None = None,
    label: str = "A table of patients, one to a row (CSV or Excel)",
) -> pd.DataFrame | None:
    """The uploaded patients, once no question about a `needed` column, or by default any, is open.

    It is the same object on every run until the file or an answer changes.
    """
    upload = _upload(key)
    if upload is None:
        st.file_uploader(
            label,
            key=f"{key}.file",
            on_change=_keep,
            args=(key,),
            max_upload_size=upload_megabytes(MAX_MEGABYTES),
        )
        return None

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/table: **{plain(upload.name)}**", width="content")
        st.button("Remove", key=f"{key}.remove", on_click=forget_table, args=(key,))
        if upload.answers:
            st.button("Undo my answers", key=f"{key}.undo", on_click=upload.answers.clear)
    with input_errors():
        try:
            table = upload.read(variables)
        except OpenQuestions as raised:
            _ask(key, upload, raised.questions[0])
            return None
        pressing = {question.key: question for question in table.open_questions(needed)}
        with st.expander(f"Which column was read as what. {_summary(table)}", key=f"{key}.account"):
            _account(table)
            for question in table.open_questions():
                if question.key not in pressing:
                    _ask(key, upload, question)
            _assign(key, upload, table, variables)
        for question in pressing.values():
            _ask(key, upload, question)
        return None if pressing else table.patients
    return None


def imported_table(key: str) -> ImportedTable | None:
    """All that is known of the table that `table_input` last gave."""
    return upload.table if (upload := _upload(key)) else None


def table_name(key: str) -> str | None:
    return upload.name if (upload := _upload(key)) else None


def table_answers(key: str) -> dict[str, str]:
    """As the commands take them in `--answer`."""
    return dict(upload.answers) if (upload := _upload(key)) else {}


def forget_table(key: str) -> None:
    st.session_state.pop(f"{key}.upload", None)


def _upload(key: str) -> _Upload | None:
    return st.session_state.get(f"{key}.upload")


def _keep(key: str) -> None:
    if is_fresh(file := st.session_state.get(f"{key}.file")):
        st.session_state[f"{key}.upload"] = _Upload(file.name, take_upload(file))


def _ask(key: str, upload: _Upload, question: Question) -> None:
    widget = f"{key}.answer.{question.key}"
    has_codes = question.key.endswith(".codes")

    def keep() -> None:
        if choice := st.session_state[widget]:
            upload.answers[question.key] = choice

    st.selectbox(
        plain(question.text),
        question.choices,
        index=None,
        format_func=lambda c: c.replace(":", " is ").replace(",", ", ") if has_codes else c,
        placeholder=f"Choose, or type such as {question.choices[0]}" if has_codes else "Choose",
        accept_new_options=has_codes,
        key=widget,
        on_change=keep,
        width=640,
    )


def _account(table: ImportedTable) -> None:
    rows = [(read.header, read.variable.label, read.how) for read in table.columns]
    text_table(("Column", "Read as", "Unit or codes"), rows[: 5 * _MOST_LISTED])
    if table.unused:
        more = ", …" if len(table.unused) > _MOST_LISTED else ""
        st.caption(plain(f"Unused: {', '.join(table.unused[:_MOST_LISTED])}{more}"))
    if skipped := [(str(row.row), row.reason, row.text) for row in table.skipped[:_MOST_LISTED]]:
        text_table(("Row skipped", "Why", "Begins"), skipped)
    for fault in list(table.faults.values())[:_MOST_LISTED]:
        st.caption(plain(fault))


def _summary(table: ImportedTable) -> str:
    counts = {
        "Rows": len(table.patients),
        "unreadable": len(table.faults),
        "skipped": len(table.skipped),
        "columns read": len(table.columns),
        "unused": len(table.unused),
        "in doubt": len(table.questions),
    }
    return ", ".join(f"{what} {count:,}" for what, count in counts.items() if count)


def _assign(key: str, upload: _Upload, table: ImportedTable, own: Sequence[Variable]) -> None:
    """For a header in another language, say, or one that was taken for the wrong thing."""
    read_as = {read.header: read.variable.name for read in table.columns}
    labels = {"": "Nothing"} | {
        v.name: v.label for v in (ID, BIRTH_DATE, *CATALOGUE.values(), *own)
    }

    def apply(header: str, name: str) -> None:
        upload.answers = {k: v for k, v in upload.answers.items() if v != header}
        if name or header in read_as:
            upload.answers[f"{name or read_as[header]}.column"] = header if name else NO_COLUMN

    with st.container(horizontal=True, vertical_alignment="bottom"):
        headers = (*table.unused, *read_as)
        header = st.selectbox("Read the column", headers, index=None, key=f"{key}.header")
        name = st.selectbox("as", labels, None, labels.__getitem__, key=f"{key}.as")
        unset = header is None or name is None
        st.button("Apply", key=f"{key}.assign", disabled=unset, on_click=apply, args=(header, name))
