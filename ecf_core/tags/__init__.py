"""Missing tags: signals, and a calibrated blend of them. Fitting comes in as an argument."""
