"""Compiled loops over the log of deals."""
