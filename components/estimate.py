"""The answer for one patient: the recommendation, then the estimate with its evidence."""

from html import escape

import streamlit as st

from bonecore.assessment import phrases
from bonecore.assessment.advice import Advice
from bonecore.assessment.assess import Assessment
from bonecore.bundles.store import DEFAULT_MODEL
from components.probabilities import show_probabilities
from components.text import plain


def show_estimate(assessment: Assessment) -> None:
    """It fits a column of about 600 pixels."""
    show_advice(assessment)
    if assessment.advice.screening and not assessment.problems:
        show_readout(assessment)


def show_advice(assessment: Assessment) -> None:
    show_headline(assessment.advice, problem=bool(assessment.problems))


def show_headline(advice: Advice, *, problem: bool = False) -> None:
    style = "problem" if problem else advice.action
    st.html(
        f'<div class="bc-advice bc-{style}" role="status"><b>{escape(advice.headline)}</b> '
        f"{escape(advice.reason)}</div>"
    )


def show_readout(assessment: Assessment) -> None:
    readout = assessment.readout
    if readout is None:
        asked = assessment.facts.lacking("age", "sex", "weight_kg")
        if not (asked and assessment.advice.action == "open"):  # the headline has just said so
            st.caption(plain(phrases.no_estimate(assessment)))
    elif assessment.estimate:
        show_probabilities(phrases.named_probabilities(assessment, readout))
        other = "" if assessment.source.name == DEFAULT_MODEL else f"{assessment.source.name}: "
        st.html(
            f'<p class="bc-line">{escape(phrases.chance(assessment, readout))}</p>'
            f'<p class="bc-small">{escape(phrases.accuracy(readout))} '
            f"{escape(other + readout.evidence.summary)}</p>"
        )
    else:
        with st.container(border=True):
            st.caption(f"**Research readout.** {plain(phrases.no_estimate(assessment))}")
            show_probabilities(phrases.named_probabilities(assessment, readout))
