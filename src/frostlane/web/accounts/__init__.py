"""Companies, their users, and how they sign in."""
