"""Matches, the inbox and the worker that fills it."""
