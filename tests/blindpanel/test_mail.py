"""Reminders through a real SMTP server on loopback, with each kind of EMAIL_URL."""

import ssl
from contextlib import contextmanager

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured

from blindpanel.ops import environment
from panel.rating import reminders
from tests.blindpanel.sites import free_port

USER, PASSWORD, IN_URL = "panel@example.org", "p@ss/w:rd#1", "panel%40example.org:p%40ss%2Fw%3Ard%231"
SCHEMES = ["smtp", "smtp+tls", "smtp+ssl"]

# aiosmtpd warns of its own attribute, and does not count implicit TLS as TLS.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH while not requiring TLS")


class Mailbox:
    def __init__(self):
        self.letters, self.passwords_heard = [], 0

    def authenticate(self, server, session, envelope, mechanism, given):
        self.passwords_heard += 1
        return AuthResult(success=(given.login, given.password) == (USER.encode(), PASSWORD.encode()), handled=False)

    async def handle_DATA(self, server, session, envelope):
        encrypted = server.transport.get_extra_info("ssl_object") is not None
        self.letters.append((envelope.rcpt_tos, envelope.content.decode(), encrypted))
        return "250 OK"


@contextmanager
def mail_server(scheme, certificate):
    """It takes mail only from a sender who has signed in."""
    mailbox, tls = Mailbox(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(tls)
    options = {"smtp": {}, "smtp+tls": {"tls_context": tls, "require_starttls": True}, "smtp+ssl": {"ssl_context": tls}}
    server = Controller(
        mailbox,
        hostname="127.0.0.1",
        port=free_port(),
        server_hostname="localhost",
        ready_timeout=60,
        authenticator=mailbox.authenticate,
        auth_required=True,
        auth_require_tls=scheme == "smtp+tls",
        **options[scheme],
    )
    server.start()
    try:
        yield mailbox, server.port
    finally:
        server.stop()


@pytest.fixture
def authority(tmp_path, monkeypatch):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return made


@pytest.fixture
def remind(world, settings, monkeypatch):
    """Remind three raters through this kind of server, from a site that was given this kind of URL."""
    round = world.round()

    def run(server, certificate, *, scheme=None, login=IN_URL):
        with mail_server(server, certificate) as (mailbox, port):
            monkeypatch.setenv("EMAIL_URL", f"{scheme or server}://{login}@127.0.0.1:{port}")
            fresh = {"SENDS_MAIL": True, "EMAIL_USE_TLS": False, "EMAIL_USE_SSL": False}
            for name, value in (fresh | environment.mail()).items():
                setattr(settings, name, value)
            assert reminders.remind(world.admin, round).emails == len(mailbox.letters)
        return mailbox

    return run


def test_reminders_arrive_with_each_kind_of_url(remind, authority):
    for scheme in SCHEMES:
        letters = remind(scheme, authority.issue_cert("127.0.0.1")).letters
        assert sorted(to for (to,), _, _ in letters) == ["ray@example.org", "rex@example.org", "rita@example.org"]
        assert all("cases are waiting" in text and encrypted == (scheme != "smtp") for _, text, encrypted in letters)


def test_no_password_goes_to_a_server_that_cannot_prove_its_name_and_a_wrong_one_sends_nothing(remind, authority):
    good = authority.issue_cert("127.0.0.1")
    for scheme in SCHEMES[1:]:
        for certificate in (authority.issue_cert("another.example.org"), trustme.CA().issue_cert("127.0.0.1")):
            assert remind(scheme, certificate).passwords_heard == 0
    assert remind("smtp", good, scheme="smtp+tls").passwords_heard == 0
    assert remind("smtp+tls", good, login="panel:wrong").letters == []


@pytest.mark.parametrize(("scheme", "port"), [("smtp", 25), ("smtp+tls", 587), ("smtp+ssl", 465)])
def test_each_scheme_has_its_usual_port(monkeypatch, scheme, port):
    monkeypatch.setenv("EMAIL_URL", f"{scheme}://mail.example.org")
    assert environment.mail()["EMAIL_PORT"] == port


@pytest.mark.parametrize(
    "url", ["smtp+tls://", "smtp://user:pa/ss@host", "smtp://user:gr%C3%BCn@host", "dummymail://a"]
)
def test_a_url_that_could_not_work_is_refused_at_the_start(monkeypatch, url):
    monkeypatch.setenv("EMAIL_URL", url)
    with pytest.raises(ImproperlyConfigured, match="EMAIL_URL"):
        environment.mail()
