"""Filling the demo's database: companies and their past once, and a fresh board each day."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from frostlane.freight import listings as domain
from frostlane.freight.bodies import body_for_payload
from frostlane.web.accounts.models import Company, User
from frostlane.web.deals import backfill, booking, offers
from frostlane.web.demo.market import CARRIERS, SHIPPERS, STORES, Firm, Market
from frostlane.web.listings import assets, services
from frostlane.web.listings.models import Cargo, Location, Store, Truck

PAST_DAYS = 100
ROLES = ("shipper", "carrier", "store", "dispatcher", "operator")


@transaction.atomic
def seed() -> None:
    today = timezone.now().astimezone(ZoneInfo(domain.CHINA_ZONE)).date()
    if not Company.objects.exists():
        _make_accounts()
        _make_past(today)
    if not Cargo.objects.filter(
        reference=f"{today:%m%d}-A", created_at__gt=timezone.now() - timedelta(days=2)
    ).exists():
        _fill_board(today)


def _make_accounts() -> None:
    joined = timezone.now() - timedelta(days=PAST_DAYS + 2)
    for role, flag, firms in (
        ("shipper", "ships", SHIPPERS),
        ("carrier", "carries", CARRIERS),
        ("store", "stores", STORES),
    ):
        for number, firm in enumerate(firms, 1):
            name = role if number == 1 else f"{role}{number}"
            contact = {"contact_name": "示例 Sample", "phone": "000-0000-0000", "email": f"{name}@sample.invalid"}
            company = Company.objects.create(
                name=firm.name, verified=True, created_at=joined, **contact, **{flag: True}
            )
            # No password: the demo's buttons are the only way in.
            User.objects.create_user(name, company=company, is_manager=True)
    User.objects.create_user("dispatcher", is_dispatcher=True)
    User.objects.create_superuser("operator", is_dispatcher=True)


def _users() -> dict[str, Any]:
    return {user.company.name: user for user in User.objects.select_related("company") if user.company}


def _make_past(today: date) -> None:
    market, users, finished = Market(seed=1), _users(), []
    places: dict[domain.Place, Location] = {}

    def backdated(model: Any, firm: Firm, listing: domain.Listing, when: datetime) -> Any:
        places.update(Location.objects.of_many(set(services.places_of(listing)) - places.keys()))
        return model.objects.create(company=users[firm.name].company, created_at=when, **model.columns(listing, places))

    chance = market.chance
    for day in (today - timedelta(days=ago) for ago in range(PAST_DAYS, 4, -1)):
        for shipper in [*SHIPPERS[:1] * chance.randint(1, 2), *chance.sample(SHIPPERS[1:], chance.randint(3, 6))]:
            terms = market.cargo(shipper, day)
            keeper = market.store_for(terms) if terms.store_to and terms.store_to < today else None
            terms = terms if keeper else replace(terms, store_from=None, store_to=None)
            posted_at = terms.pickup_from - timedelta(hours=chance.randint(20, 40))
            cargo = backdated(Cargo, shipper, terms, posted_at)
            if chance.random() < 0.12:
                continue  # Some loads find no truck.
            carrier = market.carrier_for(shipper, terms)
            truck = replace(market.truck_for(carrier, terms), available_to=cargo.deliver_by + timedelta(hours=12))
            late = chance.random() < (5 - carrier.quality) / 6
            arrived = cargo.deliver_by + timedelta(hours=2 if late else -chance.randint(2, 10))
            setpoint_c = cargo.temp_max_c - 1
            both = {"booked_at": posted_at + timedelta(hours=2), "start_temp_c": setpoint_c, "end_temp_c": setpoint_c}
            provider = backdated(Truck, carrier, truck, posted_at)
            rated: dict[str, Any] = {
                "stars": max(1, market.stars(carrier) - late),
                "stars_for_shipper": market.stars(shipper),
            }
            times = {"started_at": terms.pickup_from, "finished_at": arrived}
            finished.append(backfill.Finished(cargo, provider, cargo.price_fen, **times, **both, **rated))
            if keeper:
                days = (cargo.store_to - cargo.store_from).days + 1
                store = replace(market.store(keeper, day), available_to=cargo.store_to)
                provider = backdated(Store, keeper, store, posted_at)
                rent_fen = provider.price_per_pallet_day_fen * cargo.pallets * days
                times = {"started_at": arrived, "finished_at": min(arrived + timedelta(days=days - 1), timezone.now())}
                finished.append(
                    backfill.Finished(cargo, provider, rent_fen, **times, **both, stars=market.stars(keeper))
                )
    backfill.record(finished)


def _fill_board(today: date) -> None:
    market, users = Market(seed=today.toordinal()), _users()

    def post(firm: Firm, listing: domain.Listing, room: str = "") -> Any:
        user = users[firm.name]
        return assets.save(user, user.company, listing, room, None, None, None)

    for firm in STORES:
        if not Store.objects.live().filter(company=users[firm.name].company, available_to__gt=today + timedelta(30)):
            post(firm, market.store(firm, today), "1号库")
    for number, (firm, listing) in enumerate(market.board(today)):
        plate = f"示{today:%m%d}{number:03}"
        post(firm, replace(listing, plate=plate) if isinstance(listing, domain.Truck) else listing)

    # So that the visitor's own pages are not empty: one load that is booked, and one with an offer to answer.
    shipper, tomorrow = SHIPPERS[0], today + timedelta(days=1)
    stay = {"store_from": today + timedelta(days=2), "store_to": today + timedelta(days=12)}
    for letter, carrier, city in (("A", CARRIERS[0], "武汉"), ("B", CARRIERS[2], "长沙")):
        terms: Any = market.cargo(shipper, tomorrow, city, "速冻水饺")
        cargo = post(shipper, replace(terms, id=f"{today:%m%d}-{letter}", **stay))
        truck = post(carrier, market.truck(carrier, tomorrow, terms.origin, body_for_payload(15_000)))
        if letter == "A":
            booking.book_now(users[carrier.name], cargo, truck)
        else:
            offers.make(users[carrier.name], cargo, truck, cargo.price_fen + 20_000)
