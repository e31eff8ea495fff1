"""Two OpenID Connect providers on loopback: an independent one, and one whose every answer a test can bend."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.urls import reverse
from joserfc import jwt
from joserfc.jwk import RSAKey
from oidc_provider_mock import run_server_in_thread

from blindpanel.ops.environment import Provider

CLIENT_ID, SECRET = "blindpanel", "an invented secret: 100% +long enough+ for a MAC"


@contextmanager
def running_provider():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread() as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://localhost:{server.server_port}"


def use_provider(settings, issuer, acr_values=()):
    settings.SSO_NAME = "Invented ID"
    settings.SSO_PROVIDER = Provider(issuer, CLIENT_ID, SECRET, acr_values)


class ScriptedProvider(HTTPServer):
    """It signs with joserfc, which is not the library that the site checks with."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "first"})
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def reset(self):
        self.metadata = {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256", "PS256", "ES256", "HS256", "none"],
        }
        self.userinfo = {"sub": "s-1"}
        self.published = [self.key.as_dict(private=False)]
        self.sign_with(self.key, alg="RS256", kid="first")
        self.accepts = lambda headers, form: True
        self.refusal = 401, {"error": "invalid_client"}
        # By path: a status and a body, in place of the proper answer.
        self.overrides = {}

    def sign_with(self, key, **header):
        self.sign = lambda claims: jwt.encode(header, claims, key, algorithms=[header["alg"]])

    def visit(self, client, onward="", **changes):
        """Start at the site, and come back with an ID token. A claim that is None is left out."""
        started = client.get(reverse("sso"), {"next": onward})
        if started.status_code != 302:
            return started
        self.asked = dict(parse_qsl(urlsplit(started.url).query))
        now = int(time.time())
        claims = {"iss": self.metadata["issuer"], "sub": "s-1", "aud": CLIENT_ID, "nonce": self.asked["nonce"]}
        claims |= {"iat": now, "exp": now + 300, "auth_time": now, "email": "new@example.org", "name": "Newt"}
        self.id_token = self.sign({name: value for name, value in (claims | changes).items() if value is not None})
        return self.send_back(client, code="a-code")

    def send_back(self, client, **query):
        return client.get(reverse("sso-callback"), {"state": self.asked["state"], **query}, follow=True)

    def answer(self, path, headers, form):
        if path in self.overrides:
            return self.overrides[path]
        if path == "/token":
            if not self.accepts(headers, form):
                return self.refusal
            return 200, {"id_token": self.id_token, "access_token": "a-token", "token_type": "Bearer"}
        pages = {"/.well-known/openid-configuration": self.metadata, "/userinfo": self.userinfo}
        return 200, (pages | {"/keys": {"keys": self.published}})[path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        status, body = self.server.answer(self.path, self.headers, form)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *args):
        pass
