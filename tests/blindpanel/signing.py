"""What a person does at the sign-in pages, with Django's test client or a `requests` session."""

import base64
import time
from html.parser import HTMLParser

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client
from django.urls import reverse

from blindpanel.accounts import gate
from tests.world import PASSWORD, client_of

NEW_PASSWORD = "walnut harbour violin"
CHOSEN = {"password": NEW_PASSWORD, "password_again": NEW_PASSWORD}


class LastForm(HTMLParser):
    """The action and hidden fields of a page's last form, which is never the one in its header."""

    def __init__(self, page):
        super().__init__()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.action, self.fields = attrs.get("action"), {}
        elif attrs.get("type") == "hidden":
            self.fields[attrs["name"]] = attrs.get("value", "")


def browser():
    return Client(enforce_csrf_checks=True)


def where(page):
    return page.request["PATH_INFO"]


def submit(client, page, **typed):
    form = LastForm(page.text)
    return client.post(form.action or page.wsgi_request.get_full_path(), form.fields | typed, follow=True)


def fill(client, url, **typed):
    return submit(client, client.get(url, follow=True), **typed)


def sign_in(client, user, password=PASSWORD):
    return fill(client, reverse("account_login"), email=user.email, password=password)


def confirm(client, password=PASSWORD, **typed):
    return fill(client, reverse("confirm"), password=password, **typed)


def having_shown(user, *factors):
    """A signed-in client that has just shown these factors again."""
    client = client_of(user)
    session = client.session
    session.update({gate.SECOND_FACTOR_GIVEN: True, gate.SHOWN: dict.fromkeys(factors, time.time())})
    session.save()
    return client


def open_link(client, link):
    """As someone does whose browser runs no JavaScript."""
    return fill(client, reverse("open-link"), link_secret=link)


def is_in(client):
    return client.get(reverse("home")).status_code == 200


def between(text, start, end="<"):
    return text.split(start)[1].split(end)[0]


def app_code(key, steps_ahead=0, algorithm=SHA256):
    """From another implementation of RFC 6238 than the site's."""
    # A real site accepts a code only in its own 30 seconds.
    if (seconds_left := 30 - time.time() % 30) < 2:
        time.sleep(seconds_left + 0.01)
    secret = base64.b32decode(key.replace(" ", ""))
    return TOTP(secret, 6, algorithm(), 30).generate(int(time.time()) + 30 * steps_ahead).decode()


def pair_app(client, page):
    """Return the app's key and the spare codes."""
    key = between(page.text, 'id="key">')
    codes = between(page.text, 'id="secret">', "</ul>")
    submit(client, page, new_code=app_code(key))
    return key, codes.replace("<li>", "").replace("</li>", " ").split()
