"""Past deals, for the recommender."""

from collections.abc import Iterator

from frostlane.freight.listings import PastDeal
from frostlane.text import Text
from frostlane.web.batches import batches
from frostlane.web.deals import imported
from frostlane.web.imports.targets.base import BATCH_ROWS, Target, numbered


class HistoryTarget(Target[PastDeal]):
    new: list[tuple[PastDeal, str]]

    def check(self) -> None:
        for entry, deal in self.good():
            if problem := imported.problem_with(deal, self.upload.company):
                self.refuse(entry, problem)
        good = self.good()
        keys = list(numbered(_identity(deal) for _entry, deal in good))
        known = imported.known_keys(self.upload.company, keys)
        self.new = []
        for (entry, deal), key in zip(good, keys, strict=True):
            if key in known:
                entry.skipped = Text("It has been imported before.")
            else:
                self.new.append((deal, key))

    def save(self) -> Iterator[int]:
        user, company = self.upload.user, self.upload.company
        return (imported.store_imported(user, company, part) for part in batches(self.new, BATCH_ROWS))


def _identity(deal: PastDeal) -> str:
    """Keys made of this are stored for good. It leaves out ratings, so adding them does not make a second trip."""
    lane = (place.name if place else "" for place in (deal.origin, deal.destination))
    return "|".join([f"{deal.booked_at.timestamp():.0f}", deal.shipper, deal.partner, deal.kind, deal.signal, *lane])
