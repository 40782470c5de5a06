"""Markup, SQL, emoji, very long text and absurd numbers and dates, in each field of each form and API call in turn."""

import re
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin

import pytest

from frostlane.web.api import api
from tests.web.site.routes import AUDIENCES
from tests.web.site.world import undone

pytestmark = pytest.mark.wide

MARKUP = "=1+1'\"><x-odd>🧊; DROP TABLE a; -- %s {0}"
TEXTS = [MARKUP, "长" * 3000, "9" * 30, "-1", "1e308", "nan", "²", "0001-01-01", "9999-12-31T23:59", " "]
VALUES = [*TEXTS, "9999-12-31", "0001-01-01T00:00+23:00", 10**15, -(10**15), 0, 1e-300, None, [], [0], {}, True]
ROUTES = [route for name, (routes, _) in AUDIENCES.items() if name != "the operator" for route in routes]


class Forms(HTMLParser):
    """Each form's method, action and fields, as a browser would send them for each of its named buttons."""

    def __init__(self, page):
        super().__init__()
        self.found, self._fields, self._buttons, self._select = [], {}, [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        if tag == "form":
            self._fields, self._buttons = {}, []
            self.found.append((given.get("method", "get").upper(), given.get("action"), self._fields, self._buttons))
        elif tag == "option" and self._select and ("selected" in given or not self._fields[self._select]):
            self._fields[self._select] = value
        elif tag == "button" and name:
            self._buttons.append({name: value})
        elif tag in ("input", "select", "textarea") and name and name != "csrfmiddlewaretoken":
            self._select = name if tag == "select" else None
            self._fields[name] = value if given.get("type") != "checkbox" or "checked" in given else ""

    def handle_endtag(self, tag):
        if tag == "form":
            self._fields, self._buttons, self._select = {}, [], None

    def __iter__(self):
        for method, action, fields, buttons in self.found:
            for button in buttons or [{}]:
                yield method, action, fields | button


def fault_in(client, method, path, body=None):
    answer = undone(client, method, path, body)
    if answer.status_code >= 500:
        return repr(answer.exc_info[1])
    return (
        "markup is not escaped" if "html" in answer.get("Content-Type", "") and b"<x-odd>" in answer.content else None
    )


def assert_no_faults(client, requests, caplog):
    client.raise_request_exception = False
    faults, count = {}, 0
    for method, path, body, field in requests:
        count += 1
        caplog.clear()
        fault = fault_in(client, method, path, body)
        # The last resort gives a vaguer message than the field's own check would.
        if fault or "out of range passed" in caplog.text:
            faults[f"{method} {path[:80]} {field}"] = fault or caplog.text[-300:]
    assert not faults, "\n".join(f"{where}: {fault}" for where, fault in faults.items())
    return count


def test_in_every_form(world, client_of, caplog):
    browser, seen = client_of(world.users["owner"]), set()
    pages = [path for route in ROUTES for method, path, _ in world.filled(route) if method == "GET"]

    def requests():
        for page in (page for page in pages if not page.startswith("/api/")):
            odd_query = dict.fromkeys(("page", "before", "show", "side", "format", "kind", "company"), "9" * 30)
            yield "GET", page, odd_query, "query"
            answer = undone(browser, "GET", page)
            for method, action, fields in Forms(answer.text if "html" in answer["Content-Type"] else ""):
                path = urljoin(page, action)
                for name in fields:
                    # Numbered rows and fields are alike.
                    if (key := (method, re.sub(r"\d+", "", path + name), fields.get("do"))) not in seen:
                        seen.add(key)
                        yield from ((method, path, fields | {name: text}, name) for text in TEXTS)

    assert assert_no_faults(browser, requests(), caplog) > 2000


def test_in_every_api_call(world, api_of, caplog):
    description = api.get_openapi_schema()

    def operation_for(method, path):
        parts = path.partition("?")[0].split("/")
        for template, operations in description["paths"].items():
            slots = template.split("/")
            if len(slots) == len(parts) and all(a == b or "{" in a for a, b in zip(slots, parts, strict=True)):
                return operations[method.lower()]
        return {"parameters": []}

    def requests():
        for method, path, body in (each for route in ROUTES for each in world.filled(route) if "/api/" in each[1]):
            operation = operation_for(method, path)
            for name in (each["name"] for each in operation["parameters"] if each["in"] == "query"):
                joint = "&" if "?" in path else "?"
                yield from ((method, path + joint + urlencode({name: text}), body, name) for text in TEXTS)
            if body is not None:
                schema = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
                for name in description["components"]["schemas"][schema]["properties"]:
                    yield from ((method, path, body | {name: value}, name) for value in VALUES)

    assert assert_no_faults(api_of(world.users["owner"]), requests(), caplog) > 3000
