"""Pure functions from tables to Plotly figures. Nothing here imports Streamlit."""
