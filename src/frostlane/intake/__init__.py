"""People's own sheets, read into listings."""
