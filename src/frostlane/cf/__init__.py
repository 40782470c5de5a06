"""Collaborative filtering: user kNN, item kNN, Slope One and their kin. Knows nothing of freight."""
