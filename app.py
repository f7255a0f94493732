"""The dashboard's entry point: `streamlit run app.py`, or `bonecore app`."""

import streamlit as st

from components.page import run_app
from components.server import lifespan, middleware

if __name__ == "__main__":  # as Streamlit's AppTest runs it, with no server
    run_app()
else:
    app = st.App(run_app, middleware=middleware(), lifespan=lifespan)
