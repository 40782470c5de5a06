"""The kinds of sheet: each one's headings, and the way from a row to its value and back."""
