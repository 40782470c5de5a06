import polars as pl

from frostlane.matching.preference import NOTHING_KNOWN, Preference, deal_frame
from frostlane.matching.preference.history import lane_of
from tests.preference.builders import ELSEWHERE, HERE, deal, for_partner, for_shipper


def reasons(model, shipper, partner, lane=HERE, viewer="shipper"):
    if viewer == "shipper":
        (texts,) = model.explain_partners(shipper, *lane, model.indexes([partner]))
    else:
        (texts,) = model.explain_loads(partner, model.indexes([shipper]), [lane_of(*lane)])
    return [str(text) for text in texts]


def test_own_deals_are_counted():
    model = Preference.fit([deal("me", "a"), deal("me", "a"), deal("me", "a", ELSEWHERE), deal("other", "a")])
    assert reasons(model, "me", "a") == ["Deals together: 3, of which 2 on this lane"]
    assert reasons(model, "new", "a", viewer="partner") == ["Own deals on this lane: 3"]
    assert reasons(model, "new", "a", HERE[::-1], viewer="partner") == ["It is the way back from a lane run before"]


def test_other_shippers_are_mentioned_only_as_a_group():
    two = [deal(shipper, "a") for shipper in ("x", "y") * 5]
    assert reasons(Preference.fit(two), "me", "a") == []
    assert reasons(Preference.fit([*two, deal("z", "a")]), "me", "a") == [
        "Several shippers have booked them on this lane"
    ]


def test_a_carrier_learns_nothing_of_a_shippers_other_deals():
    model = Preference.fit([deal("shipper", f"rival{n}") for n in range(5)])
    assert reasons(model, "shipper", "me", viewer="partner") == []


def test_a_low_rating_is_explained_only_to_who_gave_it():
    model = Preference.fit([deal("me", "a", stars=1)])
    assert any("low rating" in reason for reason in reasons(model, "me", "a"))
    assert not any("low rating" in reason for reason in reasons(model, "me", "a", viewer="partner"))


def test_companies_like_yours():
    peers = [deal(peer, partner) for peer in "pqr" for partner in ("shared", "theirs", "dismissed")]
    strangers = [deal(stranger, "popular", ELSEWHERE) for stranger in "vwxyz"]
    mine = [deal("me", "shared"), deal("me", "dismissed", signal="dismissal")]
    model = Preference.fit([*peers, *strangers, *mine, deal("p", "secret")])
    suggested = [(one.company, str(one.reason)) for one in model.companies_like_yours("me")]
    assert suggested == [
        ("theirs", "Companies like yours work with them"),
        ("popular", "Several shippers work with them"),
    ]
    assert [one.company for one in model.companies_like_yours("newcomer", n=1)] == ["popular"]


def test_a_dismissal_is_hidden_from_the_other_side():
    dismissal = deal("shipper", "carrier", signal="dismissal")
    added = Preference.fit([])
    added.add(dismissal, "partner")
    for model in added, Preference.fit(deal_frame([dismissal]).with_columns(side=pl.lit("partner"))):
        assert reasons(model, "shipper", "carrier") == []
        assert "not interested" in reasons(model, "shipper", "carrier", viewer="partner")[0]
        assert for_partner(model, "carrier", [("shipper", HERE)])[0] < NOTHING_KNOWN
        assert for_shipper(model, "shipper", ["carrier"])["carrier"] == NOTHING_KNOWN
