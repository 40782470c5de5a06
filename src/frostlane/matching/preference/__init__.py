"""Preference: who would like to work with whom, and on which lane, learned from past deals."""

from frostlane.matching.preference.explaining import Suggestion
from frostlane.matching.preference.history import deal_frame
from frostlane.matching.preference.kernels.combining import NOTHING_KNOWN
from frostlane.matching.preference.model import Preference, Scores
from frostlane.matching.preference.replaying import Replay, ReplayRow, replay
from frostlane.matching.preference.stars import (
    NEIGHBOURHOODS,
    SIMILARITIES,
    STAR_ALGORITHMS,
    Settings,
    StarError,
    StarReport,
)

__all__ = [
    "NEIGHBOURHOODS",
    "NOTHING_KNOWN",
    "SIMILARITIES",
    "STAR_ALGORITHMS",
    "Preference",
    "Replay",
    "ReplayRow",
    "Scores",
    "Settings",
    "StarError",
    "StarReport",
    "Suggestion",
    "deal_frame",
    "replay",
]
