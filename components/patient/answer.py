"""The recommendation, with the guideline criteria and prompts beside it."""

from html import escape

import streamlit as st

from bonecore.assessment.assess import Assessment
from bonecore.clinical.guidelines import Criterion
from components.estimate import show_advice, show_readout

_MARKS = {True: ("met", "✓"), False: ("unmet", "–"), None: ("untold", "?")}


def show_answer(assessment: Assessment) -> None:
    show_advice(assessment)
    if assessment.problems:
        return
    if not assessment.advice.screening:
        _show_prompts(assessment)
        return
    estimate, guidelines = st.columns([11, 9], gap="medium")
    with estimate:
        show_readout(assessment)
        if assessment.readout is None:
            _show_prompts(assessment)
    with guidelines:
        show_criteria(assessment.criteria, "DXA")
    if assessment.readout:
        _show_prompts(assessment)


def show_criteria(criteria: tuple[Criterion, ...], test: str) -> None:
    st.html(
        f'<p class="bc-small"><b>Criteria for {test}</b> (✓ met, – not, ? unknown)</p>'
        f'<ul class="bc-criteria" aria-label="Guideline criteria for {test}">'
        f"{''.join(map(_line, criteria))}</ul>"
    )


def _line(criterion: Criterion) -> str:
    style, mark = _MARKS[criterion.met]
    return (
        f'<li class="bc-{style}" title="{escape(criterion.source)}">'
        f'<span role="img" aria-label="{criterion.status}">{mark}</span>'
        f"{escape(criterion.label)}</li>"
    )


def _show_prompts(assessment: Assessment) -> None:
    if prompts := assessment.advice.prompts:
        st.html(f'<ul class="bc-prompts">{"".join(f"<li>{escape(p)}</li>" for p in prompts)}</ul>')
