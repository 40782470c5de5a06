"""Companies, users and clients for the web tests, which run on the database that FROSTLANE_DATABASE_URL names."""

import os

import django
import pytest
from django.test import Client

# Here and not in pyproject.toml, so that the library's own tests run without Django.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.web.settings"
django.setup()

from frostlane.web.accounts.models import ApiToken, Company, User  # noqa: E402
from frostlane.web.dispatch.live import follower  # noqa: E402
from tests.web.browser import chromium, open_page, page_of, screenshot  # noqa: E402, F401
from tests.web.live import new_site, site  # noqa: E402, F401

PASSWORD = "cold-chain-2027"


@pytest.fixture(autouse=True)
def _english():
    """A request leaves its language active in the thread."""
    django.utils.translation.activate("en")


@pytest.fixture(autouse=True)
def _fresh_board():
    """The live board outlasts a test, and the database does not."""
    follower.cache_clear()


def make_user(name, company=None, **fields):
    return User.objects.create_user(name, f"{name}@users.example", PASSWORD, company=company, **fields)


def make_trader(name, /, **fields):
    """The manager of a new verified company, whose contact details occur nowhere else."""
    details = {
        "name": f"{name.title()} Ltd",
        "verified": True,
        "contact_name": f"Contact of {name}",
        "phone": f"1390000{Company.objects.count():04}",
        "email": f"{name}@companies.example",
    }
    return make_user(name, Company.objects.create(**details | fields), is_manager=True)


@pytest.fixture
def shipper(db):
    return make_trader("shipper", ships=True)


@pytest.fixture
def teammate(shipper):
    return make_user("teammate", shipper.company)


@pytest.fixture
def carrier(db):
    return make_trader("carrier", carries=True)


@pytest.fixture
def keeper(db):
    return make_trader("keeper", stores=True)


@pytest.fixture
def outsider(db):
    return make_trader("outsider", ships=True, carries=True, stores=True)


@pytest.fixture
def dispatcher(db):
    return make_user("dispatcher", is_dispatcher=True)


@pytest.fixture
def operator(db):
    return make_user("operator", is_dispatcher=True, is_staff=True, is_superuser=True)


@pytest.fixture
def client_of(db):
    """`client_of(user)` is a test client that is signed in."""

    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


class ApiClient(Client):
    """Paths are relative to /api/v1/, and bodies are JSON."""

    def generic(self, method, path, *args, **kwargs):
        return super().generic(method, path if path.startswith("/") else f"/api/v1/{path}", *args, **kwargs)

    def post(self, path, data=None, content_type="application/json", **kwargs):
        return super().post(path, data, content_type, **kwargs)

    def put(self, path, data=None, content_type="application/json", **kwargs):
        return super().put(path, data, content_type, **kwargs)

    def patch(self, path, data=None, content_type="application/json", **kwargs):
        return super().patch(path, data, content_type, **kwargs)


def api_client(user):
    return ApiClient(headers={"Authorization": f"Bearer {ApiToken.objects.issue(user, 'tests')}"})


@pytest.fixture
def api_of(db):
    """`api_of(user)` is an `ApiClient` with that user's token."""
    return api_client
