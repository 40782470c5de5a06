"""Values in an address or a button, which no form checks."""


def whole_number(text: str | None) -> int | None:
    """None for anything but digits, or for more of them than an id can have."""
    return int(text) if text and text.isdecimal() and len(text) < 16 else None
