"""Compiled loops over the packed board."""
