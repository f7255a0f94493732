"""What BoneCore is, and a way into each page."""

import streamlit as st

from components.access import is_demo
from components.page import load_chart_library, page_path, start_page

start_page()

st.title("Bone health, with the evidence attached")
st.write(
    "Estimate how likely osteopenia or osteoporosis is, see why, and see how far the estimate "
    "can be trusted. Every page has an example, so no data is needed to look around."
)

_DOORS = {
    "In clinic": (
        ("patient", "Review a patient", "Does this person need DXA? Age, sex and weight will do."),
        ("radiograph", "Read a knee radiograph", "Measure the patella's texture, from one upload."),
        ("fracture", "Look for a silent fracture", "Should the spine be imaged?"),
    ),
    "For research": (
        ("cohort", "Explore a cohort", "What drives the risk, in NHANES or your own table?"),
        ("study", "Run a study", "Train and validate a model on your own table or films."),
        ("hip_or_knee", "Hip or knee", "In osteoarthritis, which joint is affected?"),
        ("models", "Check the models", "What each learned from, how it did, and its limits."),
    ),
}
for column, (heading, doors) in zip(st.columns(2), _DOORS.items(), strict=True):
    column.subheader(heading, anchor=False)
    for page, action, what in doors:
        with column.container(border=True, gap=None):
            st.page_link(
                page_path(page),
                label=f"**{action}**",
                icon=":material/arrow_forward:",
                icon_position="right",
            )
            st.html(f'<p class="bc-door">{what}</p>')

st.caption(
    "BoneCore is not a medical device, and does not replace DXA or clinical judgement. What you "
    f"enter stays in this tab{'' if is_demo() else ', and is stored only if you save it'}."
)
load_chart_library()
