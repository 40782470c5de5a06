import re
from pathlib import Path

from django.core.management import call_command


def test_health_needs_no_sign_in(client, db):
    assert client.get("/healthz").json() == {"status": "ok"}


def test_pages_need_a_sign_in(client, db):
    assert client.get("/").url == "/accounts/login/?next=/"


def test_the_api_describes_itself(api_of, shipper):
    assert api_of(shipper).get("openapi.json").json()["info"]["title"] == "Frostlane"


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_the_api_page_lists_each_error_code_and_no_other():
    root = Path(__file__).parents[3]
    sources = "".join(path.read_text(encoding="utf-8") for path in (root / "src/frostlane/web").rglob("*.py"))
    documented = re.findall(r"^\| `(\w+)` \| \d{3} ", (root / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(documented) == set(re.findall(r'Refusal\(\s*"(\w+)"', sources))
