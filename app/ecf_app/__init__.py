"""The Streamlit app. Start it with `ecf app`."""
