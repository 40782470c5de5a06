"""The forms of offers and deals. Each one's `save` calls one service."""

from typing import Any, ClassVar, Self
from uuid import uuid4
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import Place
from frostlane.intake.fields import parse_money
from frostlane.intake.fields.temperatures import COLDEST_C, WARMEST_C
from frostlane.web.accounts.models import User
from frostlane.web.deals import booking, offers, progress, ratings, sides
from frostlane.web.deals.models import Deal, Offer, Provider, Side
from frostlane.web.forms import as_form_error
from frostlane.web.listings import reference
from frostlane.web.listings.forms.typed import place_field, typed
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.refusals import Refusal

WORDS_LENGTH = 500


def words(label: Any, **options: Any) -> forms.CharField:
    return typed(label, max_length=WORDS_LENGTH, widget=forms.Textarea({"rows": 2}), **options)


def price_field(label: Any) -> forms.CharField:
    return typed(label, _("3800, or 450/t"), required=True)


def read_price(text: str, cargo: Cargo) -> int:
    with as_form_error():
        price_fen = parse_money(text, cargo.weight_kg, cargo.volume_l, cargo.pallets)
    if price_fen is None:
        raise forms.ValidationError(_("Name a price."))
    return price_fen


def read_place(text: str) -> Place | None:
    with as_form_error():
        return reference.current().gazetteer.find(text) if text else None


class Action(forms.Form):
    """Several share a page, so each has its own prefix. `data` is None for those that were not sent."""

    def __init__(self, data: Any, user: User, **options: Any) -> None:
        super().__init__(data, **options)
        self.user = user

    def save(self) -> Any:
        raise NotImplementedError

    def attempt(self) -> Any:
        """What `save` returns, or None with the reason among the form's errors, so that nothing typed is lost."""
        try:
            return self.save() if self.is_valid() else None
        except Refusal as refusal:
            self.add_error(None, refusal.message)
            return None


class PairAction(Action):
    once = forms.CharField(max_length=64, required=False, widget=forms.HiddenInput, initial=lambda: uuid4().hex)
    cargo_edition = forms.IntegerField(widget=forms.HiddenInput)
    provider_edition = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, user: User, cargo: Cargo, provider: Provider, side: Side, **initial: Any) -> None:
        seen = {"cargo_edition": cargo.edition, "provider_edition": provider.edition}
        super().__init__(data, user, initial=seen | initial)
        self.cargo, self.provider, self.side = cargo, provider, side

    def clean_price(self) -> int:
        return read_price(self.cleaned_data["price"], self.cargo)

    def with_current_terms(self) -> Self:
        """After a refusal the page shows the listings as they now are, so the hidden fields must stand for those."""
        hidden = {field.html_name: field.initial for field in self.hidden_fields()}
        self.data = {**{name: self.data[name] for name in self.data}, **hidden}
        return self

    def terms(self) -> dict[str, Any]:
        given = self.cleaned_data
        editions = given["cargo_edition"], given["provider_edition"]
        return {"side": self.side, "price_fen": given["price"], "editions": editions, "once": given["once"]}


class OfferForm(PairAction):
    prefix = "offer"
    price = price_field(_("Your price, ¥"))
    message = words(_("Message"), help_text=_("Phone numbers in it are hidden. You get each other's once you agree."))

    def save(self) -> Offer:
        return offers.make(self.user, self.cargo, self.provider, message=self.cleaned_data["message"], **self.terms())


class BookForm(PairAction):
    prefix = "book"
    price = price_field(_("Agreed price, ¥"))
    override = words(_("Reason for overriding the mixing rule"), required=True)

    def __init__(self, *arguments: Any, overriding: bool, **initial: Any) -> None:
        super().__init__(*arguments, **initial)
        if not self.user.is_dispatcher:
            self.fields["price"].widget = forms.HiddenInput()
        if not (overriding and self.user.is_dispatcher):
            del self.fields["override"]

    def save(self) -> Deal:
        override = self.cleaned_data.get("override", "")
        return booking.book_now(self.user, self.cargo, self.provider, override=override, **self.terms())


class OfferAction(Action):
    def __init__(self, data: Any, user: User, offer: Offer) -> None:
        super().__init__(data, user)
        self.offer = offer


class AcceptForm(OfferAction):
    prefix = "accept"

    def save(self) -> Deal:
        return offers.accept(self.user, self.offer)


class CounterForm(OfferAction):
    prefix = "counter"
    price = price_field(_("Your price, ¥"))
    message = words(_("Message"))

    def clean_price(self) -> int:
        return read_price(self.cleaned_data["price"], self.offer.cargo)

    def save(self) -> Offer:
        return offers.counter(self.user, self.offer, self.cleaned_data["price"], self.cleaned_data["message"])


class DeclineForm(OfferAction):
    prefix = "decline"
    reason = words(_("Reason"))

    def save(self) -> Offer:
        return offers.decline(self.user, self.offer, self.cleaned_data["reason"])


class WithdrawForm(OfferAction):
    prefix = "withdraw"

    def save(self) -> Offer:
        return offers.withdraw(self.user, self.offer)


class DealAction(Action):
    def __init__(self, data: Any, user: User, deal: Deal) -> None:
        super().__init__(data, user)
        self.deal = deal


class StopForm(DealAction):
    is_last: ClassVar[bool]

    temp_c = forms.FloatField(label=_("Measured temperature, °C"), min_value=COLDEST_C, max_value=WARMEST_C)
    confirmed = forms.BooleanField(label=_("The reading is right. Record it and flag the deal."), required=False)
    at = forms.DateTimeField(
        label=_("Local time, if it was not just now"),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
    )
    note = words(_("Note"))

    def full_clean(self) -> None:
        cargo, store = self.deal.cargo, self.deal.store
        place = store.location if store else cargo.destination if self.is_last else cargo.origin
        with timezone.override(ZoneInfo(place.zone)):
            super().full_clean()

    @property
    def is_out_of_range(self) -> bool:
        return progress.is_out_of_range(getattr(self, "cleaned_data", {}).get("temp_c"), self.deal.cargo)

    def clean(self) -> None:
        # A flag is there for good, and a minus sign is easily missed on a phone.
        if self.is_out_of_range and not self.cleaned_data["confirmed"]:
            message = _("That is outside the agreed %(range)s. Check the sign, and confirm it if it is right.")
            self.add_error("confirmed", message % {"range": self.deal.cargo.temp})

    def save(self) -> Deal:
        step, given = progress.finish if self.is_last else progress.start, self.cleaned_data
        return step(self.user, self.deal, given["temp_c"], given["at"], given["note"])


class StartForm(StopForm):
    prefix, is_last = "start", False


class FinishForm(StopForm):
    prefix, is_last = "finish", True


class SidedAction(DealAction):
    """Something that either side may do. Only a dispatcher is asked which one they act for."""

    side = forms.ChoiceField(label=_("Acting for"), required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, user: User, deal: Deal) -> None:
        super().__init__(data, user, deal)
        self.sides = sides.open_to(user, deal.shipper_id, deal.partner_id)
        self.choose_among(self.sides)

    def choose_among(self, offered: list[Side]) -> None:
        field: Any = self.fields["side"]
        if self.user.is_dispatcher:
            field.widget = forms.Select()
        field.choices = [(side, self.deal.company_of(side).name) for side in offered]


class CancelForm(SidedAction):
    prefix = "cancel"
    reason = words(_("Why?"), required=True)
    relist = forms.BooleanField(label=_("Put the cargo back on the board"), required=False, initial=True)

    def __init__(self, data: Any, user: User, deal: Deal) -> None:
        super().__init__(data, user, deal)
        if Side.SHIPPER not in self.sides:
            del self.fields["relist"]

    def save(self) -> Deal:
        given = self.cleaned_data
        return progress.cancel(
            self.user, self.deal, given["reason"], side=given["side"], relist=given.get("relist", True)
        )


class IncidentForm(SidedAction):
    prefix = "incident"
    reason = words(_("What happened?"), required=True)

    def save(self) -> Deal:
        return progress.report_incident(
            self.user, self.deal, self.cleaned_data["reason"], side=self.cleaned_data["side"]
        )


class SettleForm(SidedAction):
    prefix = "settle"
    reason = words(_("What was done with it?"), required=True)
    stranded_at = place_field(_("Where it is now"), help_text=_("Fill this in to list it again from there."))

    def clean_stranded_at(self) -> Place | None:
        return read_place(self.cleaned_data["stranded_at"])

    def save(self) -> Deal:
        given = self.cleaned_data
        return progress.settle(
            self.user, self.deal, given["reason"], side=given["side"], stranded_at=given["stranded_at"]
        )


class RatingForm(SidedAction):
    prefix = "rate"
    stars = forms.TypedChoiceField(
        label=_("Stars"), coerce=int, choices=[(n, f"{n} ★") for n in range(1, 6)], widget=forms.RadioSelect
    )
    comment = words(_("Comment"), help_text=_("It appears on their company page, without your name."))

    def save(self) -> Deal:
        given = self.cleaned_data
        ratings.rate(self.user, self.deal, given["stars"], given["comment"], side=given["side"])
        return self.deal


class BreakdownForm(Action):
    stranded_at = place_field(_("Where the truck is"), required=True)
    reason = words(_("What happened?"), required=True)

    def __init__(self, data: Any, user: User, truck: Truck) -> None:
        super().__init__(data, user)
        self.truck = truck

    def clean_stranded_at(self) -> Place | None:
        return read_place(self.cleaned_data["stranded_at"])

    def save(self) -> Truck:
        progress.break_down(self.user, self.truck, self.cleaned_data["reason"], self.cleaned_data["stranded_at"])
        return self.truck
