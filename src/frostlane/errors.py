"""The one error that means "the input is wrong", as opposed to a fault in Frostlane."""

from frostlane.text import Text


class InputError(ValueError):
    """Bad input, with a message that names the cause. The command line exits 2 on it, and pages show it."""

    def __init__(self, message: Text | str) -> None:
        super().__init__(message)
        self.text = message if isinstance(message, Text) else Text("%(message)s", message=message)
