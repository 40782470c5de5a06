"""The operator's view of deals and their logs. Changes go through the deal's own page, where the rules apply."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from frostlane.web.deals import history, ratings
from frostlane.web.deals.models import Deal, Disclosure, Event, Offer, Rating, Record


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, row: object = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


class LogAdmin(ReadOnly, admin.ModelAdmin[Any]):
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    sortable_by = ()


class EventInline(ReadOnly, admin.TabularInline[Event, Any]):
    model = Event
    fields = ["at", "what", "side", "user", "reason", "cause", "temp_c", "out_of_range"]
    ordering = ["revision"]


class DisclosureInline(ReadOnly, admin.TabularInline[Disclosure, Deal]):
    model = Disclosure


class AgreementAdmin(LogAdmin):
    list_select_related = ["shipper", "partner", "cargo__origin", "cargo__destination"]
    search_fields = ["=id", "shipper__name", "partner__name"]


@admin.register(Deal)
class DealAdmin(AgreementAdmin):
    list_display = ["id", "cargo", "kind", "state", "shipper", "partner", "price_fen", "booked_at", "out_of_range"]
    list_filter = ["state", "kind", "out_of_range"]
    inlines = [EventInline, DisclosureInline]


@admin.register(Offer)
class OfferAdmin(AgreementAdmin):
    list_display = ["id", "cargo", "kind", "state", "shipper", "partner", "side", "price_fen", "created_at"]
    list_filter = ["state", "kind"]
    inlines = [EventInline]


@admin.register(Event)
class EventAdmin(LogAdmin):
    list_display = ["at", "what", "deal", "offer", "side", "user", "reason", "temp_c"]
    list_filter = ["what", "out_of_range"]
    list_select_related = ["deal", "offer", "user"]


@admin.register(Disclosure)
class DisclosureAdmin(LogAdmin):
    list_display = ["at", "user", "user__company", "deal"]
    list_select_related = ["user__company", "deal"]
    search_fields = ["user__username", "user__company__name"]


@admin.register(Rating)
class RatingAdmin(LogAdmin):
    list_display = ["deal", "company", "side", "stars", "comment", "struck", "created_at"]
    list_filter = ["struck"]
    list_select_related = ["deal", "company"]
    search_fields = ["company__name"]
    actions = ["remove_comments", "strike"]

    @admin.action(description=_("Remove the comments"), permissions=["moderate"])
    def remove_comments(self, request: HttpRequest, chosen: QuerySet[Rating]) -> None:
        chosen.update(comment="")

    @admin.action(description=_("Strike these ratings from the record"), permissions=["moderate"])
    def strike(self, request: HttpRequest, chosen: QuerySet[Rating]) -> None:
        ratings.strike(chosen)

    def has_moderate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("deals.change_rating")


@admin.register(Record)
class RecordAdmin(LogAdmin):
    list_display = ["id", "shipper", "partner", "kind", "signal", "stars", "stars_for_shipper", "void"]
    list_filter = ["kind", "void"]
    search_fields = ["=shipper", "=partner"]
    exclude = ["at"]
    actions = ["forget"]

    @admin.action(description=_("Keep these from the recommender"), permissions=["moderate"])
    def forget(self, request: HttpRequest, chosen: QuerySet[Record]) -> None:
        history.forget(chosen)

    def has_moderate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("deals.change_record")
