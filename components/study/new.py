"""A new study: its table, its settings, and what will be done before it is started."""

import streamlit as st

from bonecore.studies import demo
from bonecore.studies.settings import Settings
from bonecore.studies.workspace import LONGEST_NAME
from components.access import is_demo
from components.study.choices import choose_settings, settings_errors, show_guards
from components.study.handover import NEW_TABLE, STUDIES, STUDY, Given, go_to
from components.study.source import choose_table, column_label, forget_work, settled, worked_out
from components.table_input import imported_table, table_name
from components.text import plain
from components.workspace import current_workspace

_INPUTS_NAMED = 30
_STORED = "Nothing is stored until you start the study."
_DEMO_LIMITS = f"The demo takes up to {demo.MOST_ROWS:,} rows, and studies of under a minute."


def show_new_study() -> None:
    with st.container():
        table = choose_table(NEW_TABLE)
    if table is None:
        forget_work(NEW_TABLE)
        if table_name(NEW_TABLE) is None:
            st.caption(
                "Train and cross-validate models on your own patients, by the default protocol or "
                "a paper's. The table needs 40 rows or more and an outcome of two or three "
                "classes, or a T-score. " + (_DEMO_LIMITS if is_demo() else _STORED)
            )
        return
    if is_demo():
        demo.check_table(table.patients)
    if (imported := imported_table(NEW_TABLE)) and imported.unused:
        st.caption(
            'The "unused" columns are new to BoneCore, and a study can use them as they are.'
        )
    form, plan = st.columns(2, gap="large")
    settings = None
    with form, settings_errors():
        settings = choose_settings(table.patients, f"{NEW_TABLE}.{table.origin.name}")
    with plan, settings_errors():
        if settings:
            _show_plan(table, settings)
        else:
            st.caption("Choose what to predict, and the plan of the study appears here.")


def _show_plan(table: Given, settings: Settings) -> None:
    from bonecore.studies.plan import columns_needed, plan_study

    if not settled(NEW_TABLE, columns_needed(table.patients, settings)):
        return
    plan = worked_out(
        NEW_TABLE, table.patients, settings, lambda: plan_study(table.patients, settings)
    )
    if is_demo():
        demo.check_plan(plan)
    cohort, outcome = plan.cohort, plan.cohort.outcome
    y = cohort.y[cohort.counted]
    counts = ", ".join(f"{(y == code).sum():,} {name}" for code, name in enumerate(outcome.classes))
    with st.container(border=True):
        st.markdown(
            f"**{len(y):,} patients** ({plain(counts)}), {len(cohort.inputs):,} inputs. "
            f"{plain(plan.scheme)} It will take **{plan.duration}**."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            usual = f"{column_label(outcome.column)} in {table.origin.name}"[:LONGEST_NAME]
            title = st.text_input("Name of the study", max_chars=LONGEST_NAME, placeholder=usual)
            start = st.button("Start the study", type="primary", icon=":material/play_arrow:")
        kept = "this tab until you close it" if is_demo() else "your workspace until deleted"
        st.caption(f"It runs in the background, and keeps the table in {kept}.")
        if start:
            study = current_workspace().start(
                title.strip() or usual, table.patients, settings, table.origin
            )
            go_to(STUDIES, {STUDY: study.id})

    st.subheader("What the guards did", anchor=False)
    show_guards(cohort.guards)
    labels = [cohort.by_name[name].label for name in cohort.inputs]
    more = f"; and {len(labels) - _INPUTS_NAMED:,} more" if len(labels) > _INPUTS_NAMED else ""
    st.caption(
        f"**Inputs:** {plain('; '.join(labels[:_INPUTS_NAMED]) + more)}. Leave out any that would "
        "not be known when the model is used: no guard can tell."
    )
