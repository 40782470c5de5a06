from frostlane.web.deals.models.logs import Counter, Disclosure, Event, Record
from frostlane.web.deals.models.reputation import Rating, Standing, Tally
from frostlane.web.deals.models.trade import Deal, Dismissal, Kind, Offer, Provider, Side, column_of, pairing

__all__ = [
    "Counter",
    "Deal",
    "Disclosure",
    "Dismissal",
    "Event",
    "Kind",
    "Offer",
    "Provider",
    "Rating",
    "Record",
    "Side",
    "Standing",
    "Tally",
    "column_of",
    "pairing",
]
