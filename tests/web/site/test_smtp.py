"""E-mail through a real SMTP server on loopback."""

import email
import email.policy
import ssl
from contextlib import ExitStack
from datetime import timedelta

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from frostlane.errors import InputError
from frostlane.web import launch
from frostlane.web.accounts import services
from frostlane.web.dispatch import announcing, mail
from frostlane.web.dispatch.models import Mailbox
from scripts.databases import free_port
from tests.web.builders import cargo, posted, truck


class PostOffice:
    """Keeps what it is sent, and refuses the addresses in `unknown`."""

    def __init__(self):
        self.port, self.received, self.logins, self.unknown = free_port(), [], [], set()

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login, login.password))
        return AuthResult(success=True)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def to(self, user):
        return [message for message in self.received if message["To"] == user.email]


@pytest.fixture
def office():
    """It takes mail once `office.open(**options)` has been called."""
    office = PostOffice()
    with ExitStack() as stack:

        def start(**options):
            server = Controller(office, "127.0.0.1", office.port, server_hostname="localhost", **options)
            server.start()
            stack.callback(server.stop)

        office.open = start
        yield office


@pytest.fixture
def sending(settings, office):
    options = {"host": "127.0.0.1", "port": office.port}
    settings.MAILERS = {"default": {"BACKEND": "django.core.mail.backends.smtp.EmailBackend", "OPTIONS": options}}
    settings.EMAIL_ENABLED = True


@pytest.fixture
def news(sending, shipper, carrier):
    """Each side has a match to be told of, the shipper in Chinese."""
    shipper.language = "zh-hans"
    shipper.save()
    for user, listing in ((shipper, cargo()), (carrier, truck()), (shipper, cargo(goods="冻肉"))):
        posted(user, listing)
        announcing.announce_listings()


def test_matches_wait_for_the_server_and_arrive_once_in_the_readers_language(news, office, shipper, carrier):
    with pytest.raises(ConnectionRefusedError):
        mail.send_due()
    office.open()
    mail.send_due()
    mail.send_due()
    (chinese,), (english,) = office.to(shipper), office.to(carrier)
    assert "郑州" in chinese["Subject"] and "/trucks/" in chinese.get_content()
    assert "Zhengzhou" in english.get_content()


def test_an_address_that_is_refused_holds_up_nobody_else_and_is_tried_again(news, office, shipper, carrier):
    office.open()
    office.unknown = {shipper.email}
    mail.send_due()
    assert (len(office.to(shipper)), len(office.to(carrier))) == (0, 1)
    office.unknown = set()
    Mailbox.objects.update(tried_at=timezone.now() - mail.PAUSE - timedelta(seconds=1))
    mail.send_due()
    assert (len(office.to(shipper)), len(office.to(carrier))) == (1, 1)


def test_the_link_in_a_password_mail_works(sending, office, shipper, client):
    office.open()
    services.mail_reset_links(shipper.email)
    (message,) = office.to(shipper)
    assert "new_password1" in client.get(message.get_content().split()[-1], follow=True).text


@pytest.mark.live
@pytest.mark.once
@pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls"])
def test_the_password_goes_only_to_a_server_whose_certificate_is_trusted(scheme, office, new_site, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    # The server counts only STARTTLS as encryption.
    secured = {"ssl_context": context, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": context}
    office.open(authenticator=office.authenticate, **secured)
    url = f"{scheme}://site%40example.com:p%40ss@127.0.0.1:{office.port}"

    def send(**variables):
        return new_site(FROSTLANE_SMTP_URL=url, **variables).run("manage", "sendtestemail", "desk@example.com")

    refused = send()
    assert (refused.returncode, office.logins) == (2, [])
    assert "certificate" in refused.stderr
    assert send(SSL_CERT_FILE=str(tmp_path / "authority.pem")).returncode == 0
    assert office.logins == [(b"site@example.com", b"p@ss")]
    assert [(message["From"], message["To"]) for message in office.received] == [
        ("site@example.com", "desk@example.com")
    ]


def test_a_test_mail_without_a_mail_server_does_not_pass_for_sent(settings):
    settings.EMAIL_ENABLED = False
    with pytest.raises(InputError, match="FROSTLANE_SMTP_URL"):
        launch.manage(["sendtestemail", "desk@example.com"])
