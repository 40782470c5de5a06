"""Many loads onto many trucks (配载)."""

from frostlane.planning.evaluation import evaluate, move, outline
from frostlane.planning.homeward import WayHome, ways_home
from frostlane.planning.problem import Plan, PlannedStop, Problem, Route
from frostlane.planning.reasons import explain
from frostlane.planning.result import BASELINE, Footprint, LeftOut, Outline, Result, Share, Trip, TripSummary
from frostlane.planning.search import Effort
from frostlane.planning.solver import Progress, load_kernels, solve
from frostlane.planning.storing import from_json, to_json

__all__ = [
    "BASELINE",
    "Effort",
    "Footprint",
    "LeftOut",
    "Outline",
    "Plan",
    "PlannedStop",
    "Problem",
    "Progress",
    "Result",
    "Route",
    "Share",
    "Trip",
    "TripSummary",
    "WayHome",
    "evaluate",
    "explain",
    "from_json",
    "load_kernels",
    "move",
    "outline",
    "solve",
    "to_json",
    "ways_home",
]
