"""The pages of offers, deals and companies."""
