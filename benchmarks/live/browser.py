"""One person's HTTP client. It opens a fresh connection for each request, and speaks to loopback only."""

import base64
import html
import http.client
import json
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.urls import reverse

NO_ANSWER = (OSError, http.client.HTTPException)
PATIENCE_SECONDS = 1800
_HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
_CHOSEN = re.compile(r'<select name="(\w+)"(?:(?!</select>).)*?<option value="([^"]*)" selected', re.S)
_TICKED = re.compile(r'<input type="checkbox" name="(\w+)" value="([^"]*)"[^>]* checked')


class Unexpected(Exception):
    pass


@dataclass(frozen=True)
class Reply:
    path: str
    status: int
    location: str
    body: bytes

    @property
    def hidden_fields(self) -> dict[str, str]:
        return {name: html.unescape(value) for name, value in _HIDDEN.findall(self.body.decode())}

    @property
    def untouched_form(self) -> dict[str, list[str]]:
        """All that a browser sends if nothing is changed: hidden fields, chosen options and ticked boxes."""
        page, values = self.body.decode(), defaultdict(list)
        for name, value in [*_HIDDEN.findall(page), *_CHOSEN.findall(page), *_TICKED.findall(page)]:
            values[name].append(html.unescape(value))
        return dict(values)

    def expect(self, *statuses: int) -> "Reply":
        if self.status not in statuses:
            raise Unexpected(f"{self.path} answered {self.status}")
        return self


class Browser:
    """With a `token`, it is a client of the API."""

    def __init__(self, port: int, token: str = "") -> None:
        self.port, self.token = port, token
        self.cookies: dict[str, str] = {}

    def get(self, path: str) -> Reply:
        return self._request("GET", path, None, {})

    def post(self, path: str, fields: Mapping[str, object] | None = None, file: bytes | None = None) -> Reply:
        if file is not None:
            part = '--BOUNDARY\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}'
            head = "".join(part.format(name, "", f"{value}\r\n") for name, value in (fields or {}).items())
            body = (head + part.format("file", '; filename="people.csv"', "")).encode() + file + b"\r\n--BOUNDARY--\r\n"
            return self._request("POST", path, body, {"Content-Type": "multipart/form-data; boundary=BOUNDARY"})
        form = urlencode(fields or {}, doseq=True).encode()
        return self._request("POST", path, form, {"Content-Type": "application/x-www-form-urlencoded"})

    def post_json(self, path: str, body: object) -> Reply:
        return self._request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})

    def submit(self, page: Reply, file: bytes | None = None, **typed: object) -> Reply:
        return self.post(page.path, page.expect(200).hidden_fields | typed, file)

    def sign_in(self, email: str, password: str) -> "Browser":
        """A first sign-in, which sets up the second factor."""
        self.submit(self.get(reverse("account_login")), email=email, password=password).expect(302)
        page = self.get(reverse("second-factor")).expect(200)
        key = page.body.partition(b'id="key">')[2].partition(b"<")[0].replace(b" ", b"")
        app = TOTP(base64.b32decode(key), 6, SHA1(), 30)
        reply = self.submit(page, new_code=app.generate(int(time.time())).decode())
        if reply.status == 400:
            # The code's 30 seconds ended while it was on its way.
            reply = self.submit(page, new_code=app.generate(int(time.time())).decode())
        reply.expect(302)
        return self

    def _request(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Reply:
        headers["Connection"] = "close"
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items() if value != '""')
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            reply = Reply(path, response.status, response.headers.get("Location", ""), response.read())
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: cookie.coded_value for name, cookie in SimpleCookie(header).items()}
        return reply
