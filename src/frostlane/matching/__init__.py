"""Feasible candidates for a listing, ranked, with reasons."""
