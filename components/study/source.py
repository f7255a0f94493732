"""The table of a study or a validation: uploaded, handed over, or simulated."""

from collections.abc import Callable, Collection, Sequence

import pandas as pd
import streamlit as st

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.cohorts.simulated import are_simulated, simulated_cohort
from bonecore.studies.workspace import Origin
from components.study.handover import Given, give, given
from components.table_input import imported_table, table_answers, table_input, table_name
from components.text import plain


def choose_table(key: str, variables: Sequence[Variable] = (), *, seed: int = 0) -> Given | None:
    """`seed` is that of the simulated patients. Call `settled` before using any column."""
    if table := given(key):
        with st.container(horizontal=True, vertical_alignment="center"):
            shown = f"**{plain(table.origin.name)}**, {len(table.patients):,} rows"
            st.markdown(f":material/table: {shown}", width="content")
            if table.origin.simulated:
                st.badge("Simulated", color="orange")
            st.button("Remove", key=f"{key}.drop", on_click=give, args=(key, None))
        return table

    table_input(key, variables=variables, needed=st.session_state.get(f"{key}.needed", ()))
    if (name := table_name(key)) is None:
        st.button(
            "Try simulated patients",
            icon=":material/groups:",
            key=f"{key}.simulate",
            on_click=_simulate,
            args=(key, seed),
        )
    if not (name and (imported := imported_table(key))):
        return None
    simulated = are_simulated(imported.patients.get("id", ()))
    return Given(imported.patients, Origin(name, table_answers(key), simulated))


def settled(key: str, needed: Collection[str]) -> bool:
    """Whether the reading of these columns is beyond doubt. If not, the page asks above."""
    if given(key) or (imported := imported_table(key)) is None:
        return True
    asked = imported.open_questions(st.session_state.get(f"{key}.needed", ()))
    st.session_state[f"{key}.needed"] = needed
    if imported.open_questions(needed) != asked:
        st.rerun()
    if asked:
        st.info("Answer what is asked above, so that the table is read rightly.")
    return not asked


def worked_out[T](key: str, patients: pd.DataFrame, choices: object, work: Callable[[], T]) -> T:
    """Done again only when the table or the choices change."""
    kept = st.session_state.get(f"{key}.work")
    if kept is None or kept[0] is not patients or kept[1] != choices:
        kept = st.session_state[f"{key}.work"] = patients, choices, work()
    return kept[2]


def forget_work(key: str) -> None:
    """It holds the rows of a table that has been removed."""
    st.session_state.pop(f"{key}.work", None)


def column_label(name: str) -> str:
    return CATALOGUE[name].label if name in CATALOGUE else name


def _simulate(key: str, seed: int) -> None:
    give(key, Given(simulated_cohort(seed=seed), Origin("simulated.csv", simulated=True)))
