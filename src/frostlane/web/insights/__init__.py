"""Dashboards, and the operator's view of the recommender."""
