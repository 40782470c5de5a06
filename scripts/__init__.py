"""Tools for working on Frostlane."""
