"""Compiled loops over bare arrays. They check no bounds: their callers do."""
