"""Keeping contact details out of what two sides say while they bargain."""

import re
from collections.abc import Iterator, Sequence

from frostlane.web.contacts import bare_numbers, mask
from frostlane.web.deals.models import Event, Offer, Provider, Side, pairing
from frostlane.web.listings.models import Cargo

_MOBILE = re.compile(r"(?:86)?1[3-9]\d{9}")
_MOST_DIGITS = 13


def masked(text: str, side: Side, cargo: Cargo, provider: Provider, price_fen: int = 0) -> str:
    """The text without contact details, nor the end of a mobile number that this side began in earlier messages.

    Call it under the listings' lock, or two parts that are sent at once would not see each other.
    """
    text = mask(text)
    if not any(bare_numbers(text)):
        return text
    between = Offer.objects.filter(**pairing(cargo, provider))
    prices = {str(fen // 100) for fen in (price_fen, *between.values_list("price_fen", flat=True))}
    steps = Event.objects.filter(offer__in=list(between.values_list("pk", flat=True)), side=side).order_by("revision")
    said = [
        message if what in Event.PROPOSALS else reason
        for what, message, reason in steps.values_list("what", "offer__message", "reason")
    ]
    earlier = [number for words in said for number in _numbers(words, prices)]
    for start, end in sorted(set(_endings(earlier, _numbers(text, prices))), reverse=True):
        text = f"{text[:start]}•••{text[end:]}"
    return text


def _numbers(text: str, prices: set[str]) -> list[re.Match[str]]:
    """Haggling is all numbers, and three prices in a row can look like a phone's."""
    return [number for number in bare_numbers(text) if number[0] not in prices]


def _endings(earlier: Sequence[re.Match[str]], new: Sequence[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Where the new numbers are that make a mobile number with those before them."""
    # Once with every number, and once without the stray digits of 一下 or "gate 3" between the parts.
    for shortest in (1, 2, 3):
        before, after = ([number for number in part if len(number[0]) >= shortest] for part in (earlier, new))
        for count in range(1, min(len(after), _MOST_DIGITS) + 1):
            end = "".join(number[0] for number in after[:count])
            starts = ("".join(number[0] for number in before[-back:]) for back in range(1, _MOST_DIGITS))
            if before and any(_MOBILE.fullmatch(start + end) for start in starts):
                yield from (number.span() for number in after[:count])
