"""One HTML file that shows a run offline, and holds no user's id or history."""
