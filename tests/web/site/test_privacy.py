"""The walk: every route, as every kind of visitor."""

import io
import re
import zipfile
from urllib.parse import urlsplit

import pytest
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve, reverse

from frostlane.web.api import api
from frostlane.web.dispatch import mail
from frostlane.web.dispatch.models import Notice
from tests.web.site.routes import AUDIENCES, STRANGERS
from tests.web.site.world import TRADERS, undone

VISITORS = ["owner", "teammate", *sorted(STRANGERS), "anonymous"]


def patterns(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if not isinstance(entry, URLResolver):
            yield prefix + str(entry.pattern)
        elif entry.namespace != "admin":  # It has a test of its own.
            yield from patterns(entry, prefix + str(entry.pattern))


def text_of(answer):
    """All that a response holds, with spreadsheets unpacked."""
    content = answer.getvalue()
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode(errors="replace") + str(answer.headers)


def leaks(world, visitor, text):
    own = world.company_of(visitor)
    hidden = [secret for name in TRADERS if name != own for secret in world.internals(name)]
    in_a_deal = {"owner", "partner"}
    for name in TRADERS:
        if name != own and {name, own} != in_a_deal:
            hidden += world.contacts(name)
    return [secret for secret in hidden if secret in text]


def is_kept_out(answer):
    sent_to_sign_in = answer.status_code == 302 and "/login/?next=" in answer["Location"]
    return sent_to_sign_in or answer.status_code in (401, 403, 404)


def changes(queries):
    statements = (query["sql"] for query in queries)
    return [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE")) and "last_used_on" not in sql]


def test_every_route_is_listed(world):
    listed = [request for routes, _ in AUDIENCES.values() for route in routes for request in world.filled(route)]
    reached = {(method, resolve(urlsplit(path).path).route) for method, path, _ in listed}
    assert set(patterns(get_resolver())) - {route for _, route in reached} == {"api/v1/"}  # Which is always a 404.
    described = api.get_openapi_schema()["paths"]
    operations = {(method.upper(), path) for path in described for method in described[path]}
    assert not operations - {(method, "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)) for method, route in reached}


@pytest.mark.parametrize("audience", AUDIENCES)
def test_a_route_admits_its_audience_alone_and_shows_no_secrets(world, client_of, api_of, audience):
    routes, admitted = AUDIENCES[audience]
    apis = {name: api_of(user) for name, user in world.users.items()}
    browsers = {name: client_of(user) for name, user in world.users.items()}
    faults = []
    for route in routes:
        let_in = set()
        for method, path, body in world.filled(route):
            for visitor in sorted({*VISITORS, *admitted}):
                client = (apis if path.startswith("/api/") else browsers).get(visitor) or Client()
                with CaptureQueriesContext(connection) as queries:
                    answer = undone(client, method, path, body)
                where = f"{method} {path} as {visitor}: {answer.status_code}"
                if visitor != "operator" and (found := leaks(world, visitor, text_of(answer))):
                    faults.append(f"{where} shows {found}")
                if answer.status_code >= 500 or (visitor in admitted and answer.status_code in (401, 404)):
                    faults.append(where)
                if visitor not in admitted and changes(queries):
                    faults.append(f"{where} writes {changes(queries)}")
                if not is_kept_out(answer) and answer.status_code != 405:
                    let_in.add(visitor)
        if path != "/admin/login/" and (not let_in or let_in - admitted):
            faults.append(f"{route} lets in {sorted(let_in)}")
    assert not faults, "\n".join(faults)


def test_the_walk_would_see_a_leak(world, client_of):
    """The sides of a deal do see each other's contacts, and an owner its own notes, in a page and a spreadsheet."""
    owner = client_of(world.users["owner"])
    deal = text_of(owner.get(f"/deals/{world.ids['deal']}/"))
    assert world.users["partner"].company.phone in leaks(world, "outsider", deal)
    assert "ref-owner" in leaks(world, "partner", text_of(owner.get("/export/cargo/?format=xlsx")))


def test_e_mail_shows_no_secrets(world, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    Notice.objects.update(mail_due=True)
    mail.send_due()
    readers = {user.email: name for name, user in world.users.items()}
    assert {"owner", "partner", "bidder", "outsider"} <= {readers[message.to[0]] for message in mailoutbox}
    for message in mailoutbox:
        assert leaks(world, readers[message.to[0]], message.subject + message.body) == []


def test_the_admin_site_works_for_the_operator_and_nobody_else(world, client_of, dispatcher):
    operator, others = client_of(world.users["operator"]), [client_of(dispatcher), Client()]
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        pages = [reverse(f"{name}_changelist"), reverse(f"{name}_changelist") + "?q=a"]
        pages += [reverse(f"{name}_change", args=[row.pk]) for row in model._default_manager.all()[:1]]
        for page in pages:
            assert operator.get(page, follow=True).status_code == 200, page
            assert all(is_kept_out(other.get(page)) for other in others), page
        assert operator.get(reverse(f"{name}_add")).status_code in (200, 403)
