"""Listings from and to spreadsheets."""
