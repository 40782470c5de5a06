"""Offers, deals and dismissals: each is about one cargo and one truck or cold store."""

from collections.abc import Iterable
from typing import Any, Self

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from frostlane.web.accounts.models import Company, User
from frostlane.web.batches import batches
from frostlane.web.listings.models import Cargo, Store, Truck

Provider = Truck | Store


class Side(models.TextChoices):
    SHIPPER = "shipper", _("shipper")
    PARTNER = "partner", _("carrier or cold store")

    @property
    def other(self) -> Side:
        return Side.PARTNER if self == Side.SHIPPER else Side.SHIPPER


class Kind(models.TextChoices):
    CARRIER = "carrier", _("Transport")
    STORE = "store", _("Storage")

    @classmethod
    def of(cls, provider: Provider) -> Kind:
        return cls.CARRIER if isinstance(provider, Truck) else cls.STORE


def column_of(model: type[Cargo | Provider]) -> str:
    """The field by which an offer or a deal names a listing of this kind."""
    return "cargo" if model is Cargo else "truck" if model is Truck else "store"


def pairing(cargo: Cargo, provider: Provider) -> dict[str, Any]:
    """The fields that name these two listings, for a filter or a new row."""
    return {"cargo": cargo, column_of(type(provider)): provider}


class Pairing(models.Model):
    cargo = models.ForeignKey(Cargo, models.PROTECT, related_name="%(class)ss", verbose_name=_("cargo"))
    truck = models.ForeignKey(
        Truck, models.PROTECT, null=True, blank=True, related_name="%(class)ss", verbose_name=_("truck")
    )
    store = models.ForeignKey(
        Store, models.PROTECT, null=True, blank=True, related_name="%(class)ss", verbose_name=_("cold store")
    )

    class Meta:
        abstract = True

    @property
    def provider(self) -> Provider:
        provider = self.truck or self.store
        assert provider is not None
        return provider

    @property
    def provider_id(self) -> int:
        return self.truck_id or self.store_id or 0


class Agreements[A: Agreement](models.QuerySet[A]):
    def involving(self, user: User) -> Self:
        if user.is_dispatcher:
            return self.all()
        return self.filter(models.Q(shipper=user.company_id) | models.Q(partner=user.company_id))

    def for_page(self) -> Self:
        return self.select_related("shipper", "partner", "cargo__origin", "cargo__destination", "store__location")


class Agreement(Pairing):
    """What an offer and a deal have in common."""

    kind = models.CharField(_("kind"), max_length=7, choices=Kind)
    shipper = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False, verbose_name=_("shipper"))
    partner = models.ForeignKey(
        Company, models.PROTECT, related_name="+", db_index=False, verbose_name=_("carrier or cold store")
    )
    price_fen = models.BigIntegerField(_("price in fen"))
    once = models.CharField(max_length=64, null=True, unique=True, editable=False)  # noqa: DJ001
    """A digest of the caller's key for the request that made this row, so that a retry finds it."""

    class Meta:
        abstract = True

    def company_id_of(self, side: str) -> int:
        return self.shipper_id if side == Side.SHIPPER else self.partner_id

    def company_of(self, side: str) -> Company:
        return self.shipper if side == Side.SHIPPER else self.partner


class Offers(Agreements["Offer"]):
    def waiting(self) -> Self:
        return self.filter(state=Offer.State.OPEN, expires_at__gt=timezone.now())

    def become(self, state: str, ids: Iterable[int]) -> None:
        for some in batches(ids):
            self.filter(pk__in=some).update(state=state)


class Offer(Agreement):
    """One price from one side. Its terms never change: a counter-offer is a new row, so nobody accepts unseen terms."""

    class State(models.TextChoices):
        OPEN = "open", pgettext_lazy("offer", "Waiting")
        ACCEPTED = "accepted", pgettext_lazy("offer", "Accepted")
        DECLINED = "declined", pgettext_lazy("offer", "Declined")
        COUNTERED = "countered", pgettext_lazy("offer", "Countered")
        WITHDRAWN = "withdrawn", pgettext_lazy("offer", "Withdrawn")
        CLOSED = "closed", pgettext_lazy("offer", "Closed")

    side = models.CharField(_("offered by"), max_length=7, choices=Side)
    state = models.CharField(_("state"), max_length=9, choices=State, default=State.OPEN)
    message = models.TextField(_("message"), blank=True)
    previous = models.OneToOneField("self", models.PROTECT, null=True, editable=False, related_name="successor")
    planned_stops = models.JSONField(default=list, editable=False)
    """The route of the plan that it came from, as [cargo, action, compartment] rows."""
    created_at = models.DateTimeField(_("made"), default=timezone.now)
    expires_at = models.DateTimeField(_("expires"))

    objects = Offers.as_manager()

    class Meta:
        verbose_name = _("offer")
        verbose_name_plural = _("offers")
        indexes = [
            models.Index(fields=["shipper", "id"]),
            models.Index(fields=["partner", "id"]),
            models.Index(fields=["shipper", "state"]),
            models.Index(fields=["partner", "state"]),
            models.Index(fields=["state", "expires_at"]),
        ]

    def __str__(self) -> str:
        return _("Offer %(number)s") % {"number": self.pk}

    def get_absolute_url(self) -> str:
        return reverse("deals:offer", args=[self.pk])

    def become(self, state: str) -> None:
        self.state = state
        Offer.objects.become(state, [self.pk])

    @property
    def receiver(self) -> Side:
        return Side(self.side).other

    @property
    def maker(self) -> Company:
        return self.company_of(self.side)

    @property
    def recipient(self) -> Company:
        return self.company_of(self.receiver)

    @property
    def is_expired(self) -> bool:
        return self.state == Offer.State.OPEN and self.expires_at <= timezone.now()

    @property
    def is_waiting(self) -> bool:
        return self.state == Offer.State.OPEN and not self.is_expired


class Deals(Agreements["Deal"]):
    def under_way(self) -> Self:
        return self.filter(finished_at=None)

    def standing(self) -> Self:
        """Those that are under way or were carried out."""
        return self.filter(void=False)


class Deal(Agreement):
    class State(models.TextChoices):
        BOOKED = "booked", pgettext_lazy("deal", "Booked")
        PICKED_UP = "picked_up", pgettext_lazy("deal", "Picked up")
        DELIVERED = "delivered", pgettext_lazy("deal", "Delivered")
        STORED = "stored", pgettext_lazy("deal", "Stored")
        RELEASED = "released", pgettext_lazy("deal", "Released")
        CANCELLED = "cancelled", pgettext_lazy("deal", "Cancelled")
        INCIDENT = "incident", pgettext_lazy("deal", "Incident")

    state = models.CharField(_("state"), max_length=9, choices=State, default=State.BOOKED)
    offer = models.OneToOneField(Offer, models.PROTECT, null=True, editable=False, related_name="deal")
    relisted = models.ForeignKey(Cargo, models.PROTECT, null=True, editable=False, related_name="+")
    """The new listing for the rest of the way, if the cargo was stranded."""
    void = models.BooleanField(default=False, editable=False)
    """It was cancelled, or its cargo was taken off after an incident. It holds no capacity and counts in no total."""
    revision = models.BigIntegerField(default=0, db_index=True, editable=False)
    """The journal's revision when it was booked or its figures last changed."""
    booked_at = models.DateTimeField(_("booked"), default=timezone.now, db_index=True)
    started_at = models.DateTimeField(_("picked up or stored"), null=True, blank=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    on_time = models.BooleanField(_("on time"), null=True, blank=True)
    start_temp_c = models.FloatField(_("first temperature, °C"), null=True, blank=True)
    end_temp_c = models.FloatField(_("last temperature, °C"), null=True, blank=True)
    out_of_range = models.BooleanField(_("temperature out of range"), default=False)

    lane = models.CharField(max_length=50, editable=False)
    """The two cities of a transport deal or the one of a storage deal, for the price hint."""
    weight_kg = models.IntegerField(editable=False)
    distance_m = models.IntegerField(default=0, editable=False)
    """The cargo's own direct distance."""

    # This load's shares of its truck's whole trip. They change when another load joins or leaves.
    driven_m = models.IntegerField(default=0, editable=False)
    empty_m = models.IntegerField(default=0, editable=False)
    carried_kg_km = models.BigIntegerField(default=0, editable=False)
    payload_kg_km = models.BigIntegerField(default=0, editable=False)
    co2e_g = models.BigIntegerField(default=0, editable=False)

    pallets = models.IntegerField(default=0, editable=False)
    first_day = models.DateField(null=True, editable=False)
    last_day = models.DateField(null=True, editable=False)

    objects = Deals.as_manager()

    class Meta:
        verbose_name = _("deal")
        verbose_name_plural = _("deals")
        indexes = [
            models.Index(fields=["shipper", "id"]),
            models.Index(fields=["partner", "id"]),
            models.Index(fields=["shipper", "finished_at"]),
            models.Index(fields=["partner", "finished_at"]),
            models.Index(fields=["finished_at"]),
            models.Index(fields=["lane", "booked_at"]),
            models.Index(fields=["last_day", "first_day"]),
        ]

    def __str__(self) -> str:
        return _("Deal %(number)s") % {"number": self.pk}

    def get_absolute_url(self) -> str:
        return reverse("deals:detail", args=[self.pk])

    @property
    def is_storage(self) -> bool:
        return self.kind == Kind.STORE

    @property
    def in_house(self) -> bool:
        """A company's own cargo on its own truck. It takes up room, but is no evidence about anybody."""
        return self.shipper_id == self.partner_id

    @property
    def is_loaded(self) -> bool:
        """The goods are on the truck or in the room."""
        return self.started_at is not None and self.finished_at is None

    @property
    def can_be_rated(self) -> bool:
        return self.finished_at is not None and self.state != Deal.State.CANCELLED and not self.in_house


class Dismissal(Pairing):
    """One side is not interested in the other's listing."""

    side = models.CharField(_("dismissed by"), max_length=7, choices=Side)
    created_at = models.DateTimeField(_("made"), default=timezone.now)

    class Meta:
        verbose_name = _("dismissal")
        verbose_name_plural = _("dismissals")

    def __str__(self) -> str:
        return f"{self.cargo} / {self.provider}"
