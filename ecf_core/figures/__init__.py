"""Plotly figures, free of Streamlit, so that the app, the report and notebooks show the same ones."""
