"""Offers, bookings and ratings."""
