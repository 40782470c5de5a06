"""Listings for tests, with little to say."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from frostlane.freight import route
from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo, Compartment, Place, TempRange, Truck
from frostlane.freight.roads import Roads

ZHENGZHOU = Place("郑州", 34.75, 113.62)
WUHAN = Place("武汉", 30.59, 114.30)
CHANGSHA = Place("长沙", 28.23, 112.94)
GUANGZHOU = Place("广州", 23.13, 113.26)
KAIFENG = Place("开封", 34.80, 114.31)
ROADS = Roads()


def at(day, hour, minute=0):
    return datetime(2027, 1, day, hour, minute, tzinfo=ZoneInfo("Asia/Shanghai"))


NOW = at(4, 9)


def cargo(id, goods="冻猪肉", tonnes=1, origin=ZHENGZHOU, destination=WUHAN, **others):
    known = identify(goods)
    usual = {
        "temp": known.temp if known and known.temp else TempRange(),
        "pickup_from": at(5, 8),
        "pickup_to": at(5, 14),
    }
    return Cargo(
        id=id, goods=goods, weight_kg=int(1000 * tonnes), origin=origin, destination=destination, **usual | others
    )


def hold(tonnes=18, min_c=-25, max_c=15, **others):
    return Compartment(payload_kg=1000 * tonnes, temp=TempRange(min_c, max_c), **others)


def truck(id="T", *compartments, location=ZHENGZHOU, **others):
    usual = {"available_from": at(5, 7), "available_to": at(9, 0)}
    return Truck(id=id, location=location, compartments=compartments or (hold(),), **usual | others)


def booked(empty, *loads):
    for load in loads:
        empty = replace(empty, stops=route.insert(load, empty, ROADS, NOW).stops)
    return empty


def order(stops):
    """Such as "+a +b -b -a"."""
    return " ".join("+-"[stop.action == "delivery"] + stop.cargo.id for stop in stops)
