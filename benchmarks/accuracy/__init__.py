"""Frostlane's accuracy beside Surprise's and implicit's, on the same split of six public sets."""
