"""A small market in which one company owns a row of every kind, and everyone has put secrets wherever text goes."""

import copy
import json
from dataclasses import dataclass
from urllib.parse import quote

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test.client import MULTIPART_CONTENT

from frostlane.web.accounts import setup
from frostlane.web.accounts.models import User
from frostlane.web.dispatch import announcing
from frostlane.web.plans.jobs import solve_plans
from scripts.sample_bodies import cargo_body, store_body, truck_body
from tests.web.conftest import make_trader, make_user

TRADERS = ["owner", "partner", "bidder", "outsider", "unverified"]


@dataclass
class World:
    users: dict[str, User]
    ids: dict[str, object]

    def company_of(self, visitor):
        return "owner" if visitor == "teammate" else visitor

    def contacts(self, name):
        """What the other side of a deal may see."""
        company = self.users[name].company
        return [company.contact_name, company.phone, company.email, _typed_phone(name), _plate(name)]

    def internals(self, name):
        """What no other company may ever see."""
        return [f"login-{name}", f"ref-{name}", f"room-{name}"]

    def filled(self, route):
        """The (method, path, body) requests that an entry of `routes.py` stands for."""
        target, body = route if isinstance(route, tuple) else (route, None)
        method, _, path = target.format(**self.ids).rpartition(" ")
        path = quote(path, safe="/?=&:")
        if not method:
            return [("GET", path, None), ("POST", path, None)]
        text = json.dumps(body)
        for name, value in self.ids.items():
            text = text.replace(f'"{{{name}}}"', json.dumps(value))
        return [(method, f"/api/v1/{path}", json.loads(text))]


def undone(client, method, path, body=None):
    """The answer to a request whose changes are then rolled back, and whose cookies are forgotten."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        if path.startswith("/api/"):
            answer = client.generic(method, path, "" if body is None else json.dumps(body), "application/json")
        else:
            answer = getattr(client, method.lower())(path, body)
        transaction.set_rollback(True)
    client.cookies = cookies
    return answer


def _typed_phone(name):
    return f"1381111222{TRADERS.index(name)}"


def _plate(name):
    return f"豫A7731{TRADERS.index(name)}"


def build(api_of):
    users = {name: make_trader(f"login-{name}", **_company(name)) for name in TRADERS}
    users["teammate"] = make_user("login-owner-2", users["owner"].company)
    # Without a password, so that the set-up link still works.
    users["operator"] = User.objects.create_superuser("login-operator", is_dispatcher=True)
    apis = {name: api_of(user) for name, user in users.items()}

    def post(name, path, body=None, **how):
        answer = apis[name].post(path, body, **how)
        assert answer.status_code < 300, answer.text
        return answer.json()

    def words(name):
        return f"Call {_typed_phone(name)}"

    def listing(name, kind, body):
        return post(name, kind, body | {"note": words(name), "reference": f"ref-{name}"})["id"]

    lanes = {name: post(name, "lanes", {"kind": "cargo", "origin": "郑州"})["id"] for name in TRADERS[:4]}
    announcing.announce_listings()
    stay = {"store_from": cargo_body()["pickup_from"][:10], "store_to": store_body()["available_to"]}
    cargo, trucks, stores = {}, {}, {}
    for name in TRADERS[:4]:
        cargo[name] = listing(name, "cargo", cargo_body(**stay))
        trucks[name] = listing(name, "trucks", truck_body(plate=_plate(name), heading_to="武汉"))
        stores[name] = listing(name, "stores", store_body(room=f"room-{name}"))

    booked, finished = (listing("owner", "cargo", cargo_body(weight_kg=weight)) for weight in (1000, 2000))
    deal, old = (post("owner", "deals", {"cargo_id": one, "truck_id": trucks["partner"]}) for one in (booked, finished))
    for step in ("pickup", "deliver"):
        post("partner", f"deals/{old['id']}/{step}", {"temp_c": -19, "note": words("partner")})
    for name in ("owner", "partner"):
        post(name, f"deals/{old['id']}/ratings", {"stars": 5, "comment": words(name)})
    bid = {"cargo_id": cargo["owner"], "truck_id": trucks["bidder"], "price_fen": 300_000, "message": words("bidder")}
    counter = {"price_fen": 280_000, "message": words("owner")}
    offer = post("owner", f"offers/{post('bidder', 'offers', bid)['id']}/counter", counter)

    loads = [cargo["owner"], cargo["outsider"]]
    plan = post("owner", "plans", {"cargo": loads, "trucks": [trucks["owner"]], "seconds": 1})
    post("owner", f"plans/{plan['id']}/stop")
    solve_plans()
    announcing.announce_listings()
    announcing.announce_deals()

    sheet = {"kind": "cargo", "file": SimpleUploadedFile("a.csv", "编号,装货地\nref-owner,郑州\n".encode())}
    invitation, owner = post("owner", "invitations", {}), users["owner"]
    ids = {
        "company": owner.company_id,
        "teammate": users["teammate"].pk,
        "waiting_company": users["unverified"].company_id,
        "invitation": invitation["invitation"]["id"],
        "invitation_secret": invitation["secret"],
        "setup_secret": setup.secret_path().split("/")[-2],
        "token": owner.tokens.get().pk,
        "cargo": cargo["owner"],
        "booked_cargo": booked,
        "truck": trucks["owner"],
        "store": stores["owner"],
        "vehicle": owner.company.vehicles.get().pk,
        "room": owner.company.rooms.get().pk,
        "lane": lanes["owner"],
        "deal": deal["id"],
        "offer": offer["id"],
        "plan": plan["id"],
        "upload": post("owner", "imports", sheet, content_type=MULTIPART_CONTENT)["id"],
    }
    return World(users, ids)


def _company(name):
    roles = {"ships": True, "carries": True, "stores": True, "verified": name != "unverified"}
    return {"name": f"{name.title()} Ltd", "contact_name": f"Mr {name}", "email": f"{name}@companies.example", **roles}
