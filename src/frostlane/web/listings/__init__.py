"""Cargo, trucks and cold stores on the board."""
