"""What BoneCore is, and a way into each page."""

import streamlit as st

from components.access import is_demo
from components.page import page_path, start_page

start_page()

st.title("Bone health, with the evidence attached")
st.write(
    "Estimate how likely osteopenia or osteoporosis is, see why, and see how far the estimate "
    "can be trusted. Every page has an example, so no data is needed to look around."
)

_DOORS = (
    ("patient", "Review a patient", "Does this person need DXA? Age, sex and weight are enough."),
    ("radiograph", "Read a knee radiograph", "Patellar texture and Grad-CAM, from one upload."),
    ("fracture", "Look for a silent fracture", "Is a vertebra already broken? Who needs imaging."),
    ("cohort", "Explore a cohort", "Which variables drive each state, in NHANES or your table."),
    ("study", "Run a study", "Train and validate on your own table, then use the model in clinic."),
    ("hip_or_knee", "Hip or knee", "The osteoarthritis paper's triage, as a research readout."),
    ("models", "Check the models", "What each learned from, how it did, and its limits."),
)
for first in range(0, len(_DOORS), 2):
    for column, (page, action, what) in zip(st.columns(2), _DOORS[first:], strict=False):
        with column.container(border=True):
            st.page_link(page_path(page), label=f"**{action}**", icon=":material/arrow_forward:")
            st.caption(what)

st.caption(
    "BoneCore is not a medical device, and does not replace DXA or clinical judgement. What you "
    f"enter stays in this tab{'' if is_demo() else ', and is stored only if you save it'}."
)
