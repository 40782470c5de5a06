"""How strongly a rating, a like or a count speaks for its item."""

from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.rows import Array, loop

ONE, LOGARITHM, SIZE = range(3)


class Support(NamedTuple):
    """Support is 1, ln(1 + value), or by size: value - `origin` from `least` upwards, and 0 below."""

    code: int
    least: float = 0.0
    origin: float = 0.0

    @classmethod
    def of(cls, kind: str, scale: tuple[float, float]) -> Support:
        """A rating below the middle of its scale is a dislike.

        Scales are taken to start no higher than 1, so that among ratings of only 4 and 5, a 4 is no dislike. A scale
        with negative ratings counts from its middle.
        """
        if kind != "ratings":
            return cls(ONE if kind == "likes" else LOGARITHM)
        middle = (min(scale[0], 1.0) + scale[1]) / 2
        return cls(SIZE, middle, middle if scale[0] < 0 else 0.0)

    def __call__(self, values: Array) -> Array:
        supports = np.empty(values.shape)
        fill_support(np.require(values, np.float64, ["C", "W"]).ravel(), *self, supports.ravel())
        return supports


@loop
def fill_support(values: Array, code: int, least: float, origin: float, supports: Array) -> None:
    if code == SIZE:
        for place in range(len(values)):
            supports[place] = values[place] - origin if values[place] >= least else 0.0
    else:
        for place in range(len(values)):
            supports[place] = 1.0 if code == ONE else np.log1p(values[place])
