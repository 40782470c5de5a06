"""What past deals add to the score for a job."""

import numpy as np
from numpy.typing import NDArray

from frostlane._compiled import kernel

PREFERENCE_POINTS = 80.0
POINTS_PER_STAR = 10.0
USUAL_STARS = 4.0


@kernel
def with_history(
    for_job: NDArray[np.float64], preference: NDArray[np.float64], stars: NDArray[np.float64]
) -> NDArray[np.float64]:
    points = np.empty(len(for_job))
    for k in range(len(points)):
        for_stars = 0.0 if np.isnan(stars[k]) else POINTS_PER_STAR * (stars[k] - USUAL_STARS)
        # Rounded, so that the last bits of a sum do not break a tie.
        points[k] = np.rint(1e6 * (for_job[k] + PREFERENCE_POINTS * preference[k] + for_stars)) / 1e6
    return points
