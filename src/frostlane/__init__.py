"""Frostlane: a cold-chain freight exchange, and the collaborative filtering under it."""
