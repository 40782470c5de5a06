"""What the operator sets in `FROSTLANE_*` variables, checked and put in the form that Django wants."""

import importlib.util
import os
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
import platformdirs

from frostlane.errors import InputError

SECRET_FILE = "secret.key"
DATABASE_FILE = "frostlane.sqlite3"
DEMO_MARKER = "sample-market"
_DRIVERS = {"mysql": ("pymysql", "mysql"), "postgresql": ("psycopg", "postgres")}


def variable(name: str, default: str = "") -> str:
    return os.environ.get(f"FROSTLANE_{name}", "").strip() or default


def switch(name: str, default: bool) -> bool:
    value = variable(name, str(int(default)))
    if value not in ("0", "1"):
        raise InputError(f"FROSTLANE_{name} must be 0 or 1, not {value!r}.")
    return value == "1"


def data_dir() -> Path:
    return Path(variable("DATA_DIR") or platformdirs.user_data_dir("frostlane", appauthor=False)).expanduser().resolve()


def demo_dir() -> Path:
    return data_dir() / "demo"


def holds_demo(folder: Path) -> bool:
    return (folder / DEMO_MARKER).exists()


def secret_key() -> str:
    """The operator's secret or the one made at the first start. Django refuses to sign anything with an empty one."""
    file = data_dir() / SECRET_FILE
    return variable("SECRET_KEY") or (file.read_text(encoding="ascii").strip() if file.exists() else "")


def _url(name: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    if not variable(name):
        return None
    try:
        url = urlsplit(variable(name))
        if url.scheme in schemes and url.hostname and url.port != 0:
            return url
    except ValueError:
        pass
    # The value is left out of the message, because it may hold a password.
    raise InputError(f"FROSTLANE_{name} must look like {example}")


def public_url() -> SplitResult | None:
    url = _url("URL", ("http", "https"), "https://freight.example.com")
    if url and url.path.strip("/"):
        raise InputError(f"FROSTLANE_URL must have no path, but it has {url.path!r}.")
    return url


def listening_at() -> SplitResult:
    """Where `serve` listens, as it tells its child processes."""
    return urlsplit(variable("LISTENING_AT", "http://127.0.0.1:8000"))


def allowed_hosts() -> list[str]:
    """Naming them keeps a web page that has pointed its own name at this machine from reading a private site."""
    loopback = ["127.0.0.1", "localhost", "[::1]"]
    if public := public_url():
        name = str(public.hostname)
        return [f"[{name}]" if ":" in name else name.encode("idna").decode(), *loopback]
    # A site that is opened to the network without a name is reached by whatever address the machine has.
    return loopback if listening_at().hostname in ("127.0.0.1", "::1") else ["*"]


def sender(smtp_user: str) -> str:
    address = variable("EMAIL_FROM", smtp_user)
    if "@" not in address:
        raise InputError("Set FROSTLANE_EMAIL_FROM to the address that the site's e-mail comes from.")
    return address


def smtp_server() -> dict[str, Any]:
    """The options of Django's SMTP back end, or nothing where no mail server is set."""
    ports = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}
    url = _url("SMTP_URL", tuple(ports), "smtps://user:password@mail.example.com (or smtp+starttls://, or smtp://)")
    if url is None:
        return {}
    return {
        "host": url.hostname,
        "port": url.port or ports[url.scheme],
        "username": unquote(url.username or ""),
        "password": unquote(url.password or ""),
        "use_ssl": url.scheme == "smtps",
        "use_tls": url.scheme == "smtp+starttls",
    }


def _parsed_database() -> dict[str, Any]:
    url = variable("DATABASE_URL")
    if not url or holds_demo(data_dir()):
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(data_dir() / DATABASE_FILE)}
    wrong = InputError(
        "FROSTLANE_DATABASE_URL must look like mysql://user:password@host/name, postgres://user:password@host/name "
        "or sqlite:///path. Write special characters in the password as %40 (for @) and so on."
    )
    try:
        parsed = dict(dj_database_url.parse(url))
    except ValueError:
        raise wrong from None
    if str(parsed["ENGINE"]).rpartition(".")[2] not in ("sqlite3", *_DRIVERS) or parsed["NAME"] in ("", ":memory:"):
        raise wrong
    return parsed


def database() -> dict[str, Any]:
    config = _parsed_database()
    vendor = config["ENGINE"].rpartition(".")[2]
    if vendor in _DRIVERS and importlib.util.find_spec(_DRIVERS[vendor][0]) is None:
        raise InputError(f'This database needs a driver. In the checkout, run: pip install ".[{_DRIVERS[vendor][1]}]"')
    if vendor == "mysql":
        importlib.import_module("pymysql").install_as_MySQLdb()
    options: dict[str, dict[str, Any]] = {
        # IMMEDIATE takes the write lock at BEGIN, where SQLite can wait for it. FULL syncs each commit to the disk.
        "sqlite3": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
        "mysql": {
            "charset": "utf8mb4",
            "isolation_level": "read committed",
            "connect_timeout": 5,
            # Or it skips through every company's listings for the newest few. The comment hides this from MariaDB.
            "init_command": "/*!80013 SET optimizer_switch = 'skip_scan=off' */",
        },
        "postgresql": {"connect_timeout": 5},
    }
    return config | {
        "OPTIONS": options[vendor] | config.get("OPTIONS", {}),
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }
