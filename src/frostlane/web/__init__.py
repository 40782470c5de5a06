"""The exchange as a Django site."""
