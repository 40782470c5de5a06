"""People's own sheets to listings, past deals, places and road distances, and back again."""

from typing import Any

from frostlane.intake.kinds.cargo import CARGO
from frostlane.intake.kinds.history import HISTORY
from frostlane.intake.kinds.kind import Kind
from frostlane.intake.kinds.reference import DISTANCES, PLACES, RoadDistance
from frostlane.intake.kinds.stores import STORES
from frostlane.intake.kinds.trucks import TRUCKS
from frostlane.intake.preview import Entry, Preview, Problem, Question
from frostlane.intake.reader import MOST_ROWS, open_sheet, read_sheet

KINDS: dict[str, Kind[Any]] = {kind.name: kind for kind in (CARGO, TRUCKS, STORES, HISTORY, PLACES, DISTANCES)}

__all__ = [
    "CARGO",
    "DISTANCES",
    "HISTORY",
    "KINDS",
    "MOST_ROWS",
    "PLACES",
    "STORES",
    "TRUCKS",
    "Entry",
    "Kind",
    "Preview",
    "Problem",
    "Question",
    "RoadDistance",
    "open_sheet",
    "read_sheet",
]
