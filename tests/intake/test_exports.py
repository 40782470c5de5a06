from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frostlane.freight.listings import Cargo, Compartment, Store, TempRange, Truck
from frostlane.freight.places import Gazetteer
from frostlane.intake import CARGO, KINDS, STORES, TRUCKS, read_sheet
from frostlane.intake.exports import export_listings, template

NOW = datetime.fromisoformat("2027-01-04 09:00+08:00")
NAMES = ("寿光", "北京朝阳区", "乌鲁木齐 Asia/Urumqi", "36.86,118.79", "-33.87,151.21 Australia/Sydney")
places = st.sampled_from(NAMES).map(Gazetteer().find)
notes = st.sampled_from(["", "=1+1", "-", 'a,b\n"c"', "'@x", "易碎 🧊", "007", "NA"])
degrees = st.integers(-300, 350).map(lambda tenths: tenths / 10)
temps = st.one_of(
    st.lists(degrees, min_size=2, max_size=2).map(lambda ends: TempRange(*sorted(ends))),
    degrees.map(lambda end: TempRange(None, end)),
    degrees.map(lambda end: TempRange(end, None)),
)
sizes = {"volume_l": st.none() | st.integers(1, 99_999), "pallets": st.none() | st.integers(1, 30)}
fen = st.none() | st.integers(0, 19_999)


def moments(draw, place, count):
    days = sorted(draw(st.lists(st.integers(0, 40), min_size=count, max_size=count, unique=True)))
    clock = st.sampled_from([time(0), time(8, 30), time(23, 59), time(9, 15, 20)])
    return [datetime.combine(date(2027, 1, 5) + timedelta(day), draw(clock), ZoneInfo(place.zone)) for day in days]


@st.composite
def cargo(draw):
    origin, destination = draw(places), draw(places)
    opens, closes = moments(draw, origin, 2)
    arrives, due = (moment + timedelta(42) for moment in moments(draw, destination, 2))
    stay = draw(st.sampled_from([(None, None), (date(2027, 3, 1), date(2027, 3, 9))]))
    return Cargo(
        id=draw(st.sampled_from(["C1", "007", "=A1"])),
        origin=origin,
        destination=destination,
        goods=draw(st.sampled_from(["冻肉", "香蕉", "=cmd|x"])),
        weight_kg=draw(st.integers(1, 40_000)),
        **{name: draw(size) for name, size in sizes.items()},
        temp=draw(temps),
        pickup_from=opens,
        pickup_to=draw(st.sampled_from([opens, closes])),
        deliver_from=draw(st.sampled_from([None, arrives])),
        deliver_by=draw(st.sampled_from([None, due])),
        price_fen=draw(fen),
        halal=draw(st.booleans()),
        store_from=stay[0],
        store_to=stay[1],
        note=draw(notes),
    )


@st.composite
def trucks(draw):
    location, heading_to = draw(places), draw(st.none() | places)
    opens, closes = moments(draw, location, 2)
    compartments = st.builds(Compartment, payload_kg=st.integers(1, 30_000), temp=temps, **sizes)
    return Truck(
        id="T1",
        location=location,
        heading_to=heading_to,
        must_return=bool(heading_to) and draw(st.booleans()),
        compartments=tuple(draw(st.lists(compartments, min_size=1, max_size=3))),
        available_from=opens,
        available_to=closes,
        drivers=draw(st.integers(1, 2)),
        price_per_km_fen=draw(fen),
        fixed_cost_fen=draw(fen),
        length_cm=draw(st.none() | st.integers(300, 1750)),
        plate="豫A12345",
        note=draw(notes),
    )


stores = st.builds(
    Store,
    id=st.just("S1"),
    location=places,
    temp=temps,
    pallets=st.integers(1, 9999),
    available_from=st.just(date(2027, 1, 1)),
    available_to=st.dates(date(2027, 1, 1), date(2029, 1, 1)),
    price_per_pallet_day_fen=fen,
    handling_per_pallet_fen=fen,
    dock_opens=st.just(time(0)),
    dock_closes=st.sampled_from([time(18, 30), time(23, 59)]),
    closed_weekdays=st.frozensets(st.integers(0, 6)),
    note=notes,
)


@pytest.mark.parametrize(("format", "language"), [("csv", "zh"), ("xlsx", "en")])
@pytest.mark.parametrize(
    ("kind", "listings"), [(CARGO, cargo()), (TRUCKS, trucks()), (STORES, stores)], ids=list("cts")
)
@settings(max_examples=40)
@given(data=st.data())
def test_exported_listings_read_back_unchanged(kind, listings, format, language, data):
    listing = data.draw(listings)
    assert read_sheet(export_listings([listing], kind, format, language), kind, now=NOW).require() == [listing]


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_heading_that_is_handed_out_is_understood(kind, language):
    preview = read_sheet(template(kind, "xlsx", language), kind, now=NOW)
    assert (tuple(preview.header.fields), preview.require()) == (kind.template, [])
    for field in kind.vocabulary.fields.values():
        assert kind.vocabulary.meaning(field.heading(language)).field is field
