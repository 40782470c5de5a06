"""Stars that were given, in place of stars that are predicted."""

import numpy as np

from frostlane.cf.kernels.rows import Array, Rows, first_from, loop


@loop
def put_own_first(by_user: Rows, user: int, items: Array, stars: Array) -> None:
    """Write the user's own rating where there is one, and NaN for an item that nobody has rated. Unknown is -1."""
    first, stop = (by_user.starts[user], by_user.starts[user + 1]) if user >= 0 else (0, 0)
    for place, item in enumerate(items):
        entry = first_from(by_user.columns, first, stop, item)
        if item < 0:
            stars[place] = np.nan
        elif entry < stop and by_user.columns[entry] == item:
            stars[place] = by_user.values[entry]
