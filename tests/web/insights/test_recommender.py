from unittest import mock

from frostlane.matching.preference import Settings
from frostlane.web.dispatch import training
from frostlane.web.insights import evaluation
from frostlane.web.listings.models import Truck


def test_only_the_operator_sees_the_page_and_it_works_on_an_empty_site(operator, dispatcher, shipper, client_of):
    evaluation.refresh()
    assert "nothing to replay yet" in client_of(operator).get("/recommender/").text
    for user in (dispatcher, shipper):
        assert client_of(user).get("/recommender/").status_code == 403
        assert client_of(user).post("/recommender/", {"replay": 1}).status_code == 403


def test_the_worker_replays_and_the_page_only_reads(market, operator, client_of):
    client = client_of(operator)
    evaluation.refresh()
    with mock.patch.object(evaluation, "replay", side_effect=AssertionError("replayed again")):
        evaluation.refresh()
        [(_kind, replay)] = client.get("/recommender/").context["replays"]
        assert "Replaying" in client.post("/recommender/", {"replay": 1}, follow=True).text
    assert (replay.trips, len(replay.rows), replay.ablation) == (42, 5, ())
    evaluation.refresh()
    page = client.get("/recommender/")
    assert "Without recency" in page.text and "Replaying" not in page.text


def test_the_best_predictor_is_used_until_the_operator_chooses(market, operator, client_of):
    client = client_of(operator)
    training.retrain_if_due()
    report = client.get("/recommender/").context["report"]
    errors = {error.algorithm: error.rmse for error in report.errors if error.algorithm != "average"}
    assert len(errors) == 4 and errors[report.in_use] == min(errors.values())
    choice = {"star_algorithm": "user-knn", "similarity": "cosine", "neighbourhood": "fixed", "neighbours": 7}
    assert "errorlist" in client.post("/recommender/", choice | {"neighbours": 0}).text
    assert "Training with your new choice" in client.post("/recommender/", choice, follow=True).text
    training.retrain_if_due()
    page = client.get("/recommender/")
    assert "In use: <b>User-based</b>" in page.text and "Training with" not in page.text
    assert training.chosen() == Settings(**choice)


def test_a_carrier_with_nothing_posted_is_suggested(market, dispatcher, client_of, api_of):
    shippers, carriers = market
    Truck.objects.update(closed_at=carriers[0].company.created_at)
    training.retrain()
    [found] = api_of(shippers[2]).get("suggested-partners").json()["items"]
    assert (found["company"]["name"], found["listings"], found["standing"]["ratings"]) == ("Carrier2 Ltd", 0, 5)
    page = client_of(shippers[2]).get("/partners/").text
    assert "Carrier2 Ltd" in page and not any(f"Shipper{n}" in page for n in (0, 1, 3, 4, 5))
    assert "Carrier2 Ltd" in client_of(dispatcher).get("/partners/", {"company": "Shipper2 Ltd"}).text
    assert api_of(shippers[1]).get("suggested-partners", {"company_id": shippers[2].company_id}).status_code == 404
    carriers[2].company.verified = False
    carriers[2].company.save()
    assert api_of(shippers[2]).get("suggested-partners").json()["items"] == []
