"""Missing tags: suggesting them, editors' decisions on them, and the corrected items file."""
