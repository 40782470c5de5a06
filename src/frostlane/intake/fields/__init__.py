"""One typed field to its value. Sheets and posting forms share these.

Each parser returns a value or raises `InputError`. Text with several readings raises `Ambiguous`, which holds them.
"""

from frostlane.intake.fields.money import parse_money, parse_rate
from frostlane.intake.fields.quantities import (
    parse_count,
    parse_distance,
    parse_length,
    parse_pallets,
    parse_stars,
    parse_volume,
    parse_weight,
)
from frostlane.intake.fields.temperatures import parse_settable_range, parse_temperature
from frostlane.intake.fields.times import parse_clock, parse_date, parse_time, parse_window, parse_zone
from frostlane.intake.fields.typed import Ambiguous, Choice, is_blank
from frostlane.intake.fields.words import parse_flag, parse_weekdays

__all__ = [
    "Ambiguous",
    "Choice",
    "is_blank",
    "parse_clock",
    "parse_count",
    "parse_date",
    "parse_distance",
    "parse_flag",
    "parse_length",
    "parse_money",
    "parse_pallets",
    "parse_rate",
    "parse_settable_range",
    "parse_stars",
    "parse_temperature",
    "parse_time",
    "parse_volume",
    "parse_weekdays",
    "parse_weight",
    "parse_window",
    "parse_zone",
]
