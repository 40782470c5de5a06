"""The usual refrigerated truck bodies. They fill in what a listing leaves unsaid; its own figures always win."""

import functools
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Body:
    """Capacities are the low end of the usual range, so that an assumed truck is never oversold."""

    length_cm: int
    payload_kg: int
    volume_l: int
    pallets: int
    litres_per_100km: float
    price_per_km_fen: int
    max_payload_kg: int
    """The most that a body of this length usually carries."""

    def __str__(self) -> str:
        return f"{self.length_cm / 100:g} m"


BODIES = (
    Body(420, 800, 14_000, 6, 13.5, 270, 1_500),
    Body(680, 8_000, 35_000, 10, 22.0, 440, 10_000),
    Body(760, 8_000, 42_000, 12, 23.0, 465, 9_500),
    Body(960, 13_000, 52_000, 16, 29.0, 590, 18_000),
    Body(1370, 28_000, 80_000, 22, 35.5, 800, 31_000),
    Body(1500, 28_000, 90_000, 26, 37.0, 850, 30_000),
)
_STRONGEST = max(BODIES, key=lambda body: body.max_payload_kg)


@functools.lru_cache
def body_for_length(length_cm: int) -> Body | None:
    """The body within a tenth of this length, or None if there is none."""
    nearest = min(BODIES, key=lambda body: abs(body.length_cm - length_cm))
    return nearest if abs(nearest.length_cm - length_cm) <= nearest.length_cm / 10 else None


def body_for_payload(payload_kg: int) -> Body:
    """The smallest body that carries this weight, or the strongest there is."""
    for body in BODIES:
        if body.max_payload_kg >= payload_kg:
            return body
    return _STRONGEST


def body_of(length_cm: int | None, payload_kg: int) -> Body:
    """A truck's body: by its length where that is stated and usual, otherwise by its payload."""
    return (body_for_length(length_cm) if length_cm else None) or body_for_payload(payload_kg)
