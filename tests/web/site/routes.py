"""Every route of the site, and who may use it. A new route fails the walk until it is listed here.

A page is its path, and is asked for with GET and with an empty POST. An API call is a method and a path, with a
valid body if it needs one. Braces hold the ids of `world.py`, whose rows all belong to the owner's company.
"""

from scripts.sample_bodies import cargo_body, store_body, truck_body

KINDS = {"cargo": ("{cargo}", cargo_body()), "trucks": ("{truck}", truck_body()), "stores": ("{store}", store_body())}
WHY = {"reason": "Flat tyre"}
STOP = {"temp_c": -19}
PAIR = {"cargo_id": "{cargo}", "truck_id": "{truck}"}

ANYONE = [
    "/healthz",
    "/accounts/login/",
    "/accounts/logout/",
    "/accounts/language/",
    "/accounts/signup/",
    "/accounts/reset/",
    "/accounts/join/{invitation_secret}/",
    "/accounts/setup/{setup_secret}/",
    "/accounts/reset/MQ/spent/",
    "GET docs",
    "GET openapi.json",
    ("POST sign-up", {}),
    ("POST sign-in", {}),
    ("POST join", {}),
    ("POST password-reset", {}),
]

SIGNED_IN = [
    *["/", "/inbox/", "/inbox/badge/", "/lanes/", "/fleet/", "/fleet/vehicles/new/", "/fleet/rooms/new/"],
    *["/accounts/", "/accounts/password/", "/accounts/company/", "/accounts/team/", "/accounts/tokens/"],
    *["/deals/", "/deals/?show=deals", "/deals/?show=offers", "/companies/{company}/", "/dashboard/", "/partners/"],
    *["/import/", "/import/template/cargo/", "/export/deals/", "/plans/", "/plans/new/"],
    *["/complete/places/?q=郑", "/complete/goods/?q=冻", "GET places?q=郑", "GET goods?q=冻"],
    *["GET me", "GET team", "GET tokens", "GET invitations", "GET vehicles", "GET rooms", "GET plans"],
    *["GET offers", "GET deals", "GET cargo/{cargo}/price-hint", "GET dashboard", "GET suggested-partners"],
    *["GET companies/{company}", "GET companies/{company}/ratings", "GET inbox", "GET inbox/settings", "GET lanes"],
    *["GET templates/cargo", "GET exports/deals", "GET exports/deals?format=csv", "POST imports"],
    ("PATCH me", {"language": "en"}),
    ("POST me/password", {"old_password": "a", "new_password": "b"}),
    ("PATCH me/company", {"phone": "12345"}),
    ("POST invitations", {}),
    ("POST tokens", {"name": "a"}),
    ("POST inbox/read", {"up_to": 1}),
    ("PUT inbox/settings", {"email": False}),
    ("POST lanes", {"kind": "cargo", "origin": "郑州"}),
]

COMPANY = [
    *["/fleet/vehicles/{vehicle}/", "/fleet/vehicles/{vehicle}/remove/", "DELETE vehicles/{vehicle}"],
    *["/fleet/rooms/{room}/", "/fleet/rooms/{room}/remove/", "DELETE rooms/{room}"],
    *["/accounts/team/{teammate}/role/", "/accounts/team/{teammate}/remove/", "DELETE team/{teammate}"],
    ("PATCH team/{teammate}", {"is_manager": True}),
    *["/accounts/invitations/{invitation}/withdraw/", "DELETE invitations/{invitation}"],
    *["/deals/new/{cargo}/trucks/{truck}/", "/deals/dismiss/{cargo}/trucks/{truck}/"],
    *["GET quote?cargo_id={cargo}&truck_id={truck}", "DELETE dismissals?cargo_id={cargo}&truck_id={truck}"],
    ("POST dismissals", PAIR),
    ("POST deals", PAIR),
    ("POST offers", PAIR | {"price_fen": 100}),
    *["/trucks/{truck}/breakdown/", "/trucks/{truck}/way-home/", "GET trucks/{truck}/ways-home"],
    ("POST trucks/{truck}/breakdown", WHY | {"stranded_at": "许昌"}),
    *[f"/plans/{{plan}}/{page}" for page in ("", "progress/", "change/", "export/", "sheets/")],
    *["GET plans/{plan}", "POST plans/{plan}/stop"],
    ("POST plans", {"cargo": ["{cargo}"], "trucks": ["{truck}"]}),
    ("POST plans/{plan}/move", {"cargo": "{cargo}", "truck": None}),
    ("POST plans/{plan}/pin", {"cargo": "{cargo}"}),
    ("POST plans/{plan}/again", {}),
    ("POST plans/{plan}/place", {}),
]

for kind, (one, body) in KINDS.items():
    SIGNED_IN += [f"/{kind}/", f"/{kind}/new/", f"/{kind}/several/", f"/{kind}/{one}/", f"/export/{kind}/?past=1"]
    SIGNED_IN += [f"GET {kind}", f"GET {kind}?mine=true", f"GET {kind}/{one}", f"GET exports/{kind}"]
    SIGNED_IN += [(f"POST {kind}", body)]
    COMPANY += [f"/{kind}/{one}/{page}" for page in ("edit/", "close/", "repost/", "matches.csv", "matches.xlsx")]
    COMPANY += [f"GET {kind}/{one}/matches", f"GET {kind}/{one}/near-misses", (f"PUT {kind}/{one}", body)]
    COMPANY += [f"POST {kind}/{one}/close", f"POST {kind}/{one}/repost"]

OWNER_ALONE = [
    *["/accounts/tokens/{token}/revoke/", "DELETE tokens/{token}", "/lanes/{lane}/delete/", "DELETE lanes/{lane}"],
    *["/import/{upload}/", "/import/{upload}/decide/", "/import/{upload}/bad-rows/"],
    *["GET imports/{upload}", "POST imports/{upload}/save", "GET imports/{upload}/bad-rows"],
    ("PATCH imports/{upload}", {}),
]

SIDES_OF_THE_OFFER = [
    *["/deals/offers/{offer}/", "GET offers/{offer}", "GET offers/{offer}/events"],
    *["POST offers/{offer}/accept", "POST offers/{offer}/decline", "POST offers/{offer}/withdraw"],
    ("POST offers/{offer}/counter", {"price_fen": 100}),
]

SIDES_OF_THE_DEAL = [
    *["/deals/{deal}/", "/deals/{deal}/receipt/", "/cargo/{booked_cargo}/", "GET cargo/{booked_cargo}"],
    *[f"GET deals/{{deal}}{part}" for part in ("", "/events", "/contacts", "/ratings")],
    *[(f"POST deals/{{deal}}/{step}", STOP) for step in ("pickup", "deliver", "store", "release")],
    *[(f"POST deals/{{deal}}/{step}", WHY) for step in ("cancel", "incident", "settle")],
    ("POST deals/{deal}/ratings", {"stars": 5}),
]

OPERATOR = [
    *["/admin/", "/admin/login/", "/recommender/", "/accounts/verification/", "GET verification"],
    *["/accounts/verification/{waiting_company}/verify/", "POST verification/{waiting_company}/verify"],
    *["/accounts/verification/{waiting_company}/turn-down/", "POST verification/{waiting_company}/turn-down"],
]

STRANGERS = {"partner", "bidder", "outsider", "unverified"}
AUDIENCES = {
    "anyone": (ANYONE, {"owner", "teammate", *STRANGERS, "anonymous"}),
    "signed in": (SIGNED_IN, {"owner", "teammate", *STRANGERS}),
    "the company": (COMPANY, {"owner", "teammate"}),
    "the owner alone": (OWNER_ALONE, {"owner"}),
    "the sides of the offer": (SIDES_OF_THE_OFFER, {"owner", "teammate", "bidder"}),
    "the sides of the deal": (SIDES_OF_THE_DEAL, {"owner", "teammate", "partner"}),
    "the operator": (OPERATOR, {"operator"}),
}
