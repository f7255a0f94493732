"""A knee film: its ROI, what the image models make of it, and the estimate beside them."""

import streamlit as st

from components.page import ASSETS, load_chart_library, start_page
from components.radiograph.light_box import light_box
from components.radiograph.patient import film_outlook
from components.radiograph.placement import show_placement
from components.radiograph.results import show_results
from components.radiograph.source import show_source

start_page()
st.html(ASSETS / "radiograph.css")
box = light_box()

if box.film is None:
    with st.container(width=760):
        st.title("Read a knee radiograph")
        st.markdown(
            "Drop in a film, several, or a zip from a PACS: DICOM, PNG, JPEG, TIFF or NRRD. "
            "With no film at hand, open the phantom, a generated knee."
        )
        show_source(box)
        st.markdown(
            "BoneCore finds the patella and measures its texture in a 15 mm circle. The estimate "
            "of bone status comes from age, sex, weight and whatever else is entered."
        )
        if not any(film_outlook(view).counts for view in ("lateral", "frontal")):
            st.markdown(
                "**A film cannot change that estimate,** since no image model here has the "
                "evidence for it. What they make of the film is shown as a research readout."
            )
    load_chart_library()
else:
    left, right = st.columns([5, 6], gap="medium")
    with left, st.container(key="bc-film", gap="xsmall"):
        show_source(box)
        box.film.viewer.show()
        show_placement(box.film)
    with right:
        show_results(box.film)
    box.film.viewer.sharpen()
