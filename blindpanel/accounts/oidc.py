"""An OpenID Connect client: the code flow with PKCE, and the checks of Core 3.1.3.7 and 5.3.2 and of Discovery 4.3.

The provider's metadata and keys are fetched at each sign-in, so a new key works and a withdrawn one stops at once.
"""

import base64
import hashlib
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import jwt

from blindpanel.errors import Problem
from blindpanel.ops.environment import Provider, is_safe_address

if TYPE_CHECKING:
    from requests import Response

Json = dict[str, Any]

METADATA_PATH = "/.well-known/openid-configuration"
TIMEOUT_SECONDS = 5
CLOCK_SKEW_SECONDS = 120
PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
CLIENT_SECRET_ALGORITHMS = ["HS256", "HS384", "HS512"]
# Only these codes of RFC 6749 and Core 3.1.2.6 are repeated. A provider's own wording may name the person.
ERRORS = {
    "access_denied": "The sign-in was cancelled, or the provider does not let you use this site",
    "invalid_client": "The provider does not accept OIDC_CLIENT_ID and OIDC_CLIENT_SECRET",
    "unauthorized_client": "The provider does not accept this client, or does not allow it the code flow",
    "unsupported_response_type": "The provider does not allow this client the code flow",
    "unsupported_grant_type": "The provider does not allow this client the code flow",
    "invalid_scope": "The provider does not allow this client the scopes openid, profile and email",
    "invalid_grant": "The provider's code has expired or was already used",
    "invalid_request": "The provider does not accept this site's request",
    "login_required": "The provider could not sign you in",
    "interaction_required": "The provider could not sign you in",
    "consent_required": "The provider needs consent to share who you are",
    "unmet_authentication_requirements": "The provider could not sign you in as strongly as OIDC_ACR asks",
    "server_error": "The provider has a fault",
    "temporarily_unavailable": "The provider is not available at present",
}
TOKEN_FAULTS: dict[type[Exception], str] = {
    jwt.InvalidSignatureError: "The ID token's signature does not match the provider's keys.",
    jwt.ExpiredSignatureError: "The ID token has expired (exp). Check the clocks of this server and the provider.",
    jwt.ImmatureSignatureError: "The ID token is not valid yet (iat, nbf). Check the clocks of both servers.",
    jwt.InvalidIssuerError: "The ID token comes from another issuer (iss).",
    jwt.InvalidAudienceError: "The ID token is meant for another client (aud).",
}


class SsoFailed(Problem):
    """The message is logged too, so it repeats nothing that the provider says of a person."""

    status = 502
    title = "Single sign-on did not work"


@dataclass(frozen=True)
class Attempt:
    """What binds the provider's answer to the request that asked for it."""

    callback: str
    # How many seconds ago the person may at most have signed in at the provider. None leaves that to the provider.
    max_age: int | None = None
    # The provider must ask again, even if it still knows the person.
    afresh: bool = False
    state: str = field(default_factory=secrets.token_urlsafe)
    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=secrets.token_urlsafe)
    began: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Answer:
    """The checked claims of the ID token, and the token with which to ask for more."""

    claims: Json
    access_token: str = field(repr=False)


class Client:
    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        issuer = provider.issuer.removesuffix(METADATA_PATH)
        self.metadata = _fetch("metadata", issuer + METADATA_PATH)
        named = str(self.metadata.get("issuer"))
        if "{tenantid}" in named:
            raise SsoFailed(
                "OIDC_ISSUER is an address that all of the provider's customers share. Set it to your organisation's "
                f"own: {named[:200]!r}, with your tenant's ID in place of {{tenantid}}."
            )
        # The setting has lost any final slash, which some issuers have.
        if named.rstrip("/") != issuer:
            raise SsoFailed(f"The provider's metadata names the issuer {named[:200]!r}, which is not OIDC_ISSUER.")

    def sign_in_address(self, attempt: Attempt) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest()).rstrip(b"=")
        query = {
            "response_type": "code",
            "scope": "openid profile email",
            "client_id": self.provider.client_id,
            "redirect_uri": attempt.callback,
            "state": attempt.state,
            "nonce": attempt.nonce,
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
        }
        if self.provider.acr_values:
            query["acr_values"] = " ".join(self.provider.acr_values)
        if attempt.max_age is not None:
            query["max_age"] = str(attempt.max_age)
        if attempt.afresh:
            query["prompt"] = "login"
        endpoint = self._endpoint("authorization_endpoint")
        return endpoint + ("&" if "?" in endpoint else "?") + urlencode(query, quote_via=quote)

    def finish(self, attempt: Attempt, code: str) -> Answer:
        tokens = self._redeem(code, attempt)
        if not isinstance(tokens.get("id_token"), str):
            raise SsoFailed("The provider sent no ID token. It must allow this client the scope openid.")
        claims = self._verify(tokens["id_token"])
        self._check_binding(claims, attempt)
        return Answer(claims, str(tokens.get("access_token")))

    def userinfo(self, answer: Answer) -> Json:
        """Empty for a provider that says everything in the ID token."""
        if not self.metadata.get("userinfo_endpoint"):
            return {}
        bearer = {"Authorization": f"Bearer {answer.access_token}"}
        info = _fetch("userinfo endpoint", self._endpoint("userinfo_endpoint"), headers=bearer)
        if info.get("sub") != answer.claims["sub"]:
            raise SsoFailed("The provider's userinfo is not about the person in the ID token (sub).")
        return info

    def _endpoint(self, name: str) -> str:
        address = self.metadata.get(name)
        if not (isinstance(address, str) and is_safe_address(address)):
            raise SsoFailed(f"The provider's metadata gives no https:// address as {name}.")
        return address

    def _redeem(self, code: str, attempt: Attempt) -> Json:
        endpoint = self._endpoint("token_endpoint")
        client_id, secret = self.provider.client_id, self.provider.client_secret
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": attempt.callback,
            "code_verifier": attempt.verifier,
        }
        ways: list[Json] = []
        methods = self.metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if "client_secret_post" in methods:
            ways.append({"data": form | {"client_id": client_id, "client_secret": secret}})
        if "client_secret_basic" in methods:
            # RFC 6749, 2.3.1 has both parts URL-encoded, but some providers, such as Glewlwyd, take them as they are.
            encoded = (quote(client_id, safe="").encode(), quote(secret, safe="").encode())
            for credentials in dict.fromkeys([encoded, (client_id.encode(), secret.encode())]):
                ways.append({"data": form, "auth": credentials})
        if not ways:
            raise SsoFailed("The provider takes neither client_secret_basic nor client_secret_post.")
        # A provider that offers both may still hold each client to the one that it was registered with.
        for way in ways:
            response = _send("token endpoint", endpoint, "POST", **way)
            if response.status_code not in (401, 403) and _json(response).get("error") != "invalid_client":
                return _read("token endpoint", response)
        raise SsoFailed(_explain("invalid_client"))

    def _verify(self, token: str) -> Json:
        try:
            header = jwt.get_unverified_header(token)
            for key in self._keys_for(header):
                try:
                    return jwt.decode(
                        token,
                        key,
                        algorithms=[header["alg"]],
                        issuer=self.metadata["issuer"],
                        audience=self.provider.client_id,
                        leeway=CLOCK_SKEW_SECONDS,
                        options={"require": ["iss", "sub", "aud", "exp", "iat", "nonce"]},
                    )
                except (jwt.InvalidSignatureError, jwt.InvalidKeyError):
                    continue
            raise jwt.InvalidSignatureError
        except jwt.MissingRequiredClaimError as error:
            raise SsoFailed(f"The ID token lacks the claim {error.claim}.") from None
        except (jwt.PyJWTError, TypeError) as error:
            unreadable = f"The ID token cannot be read ({type(error).__name__}). It must be signed and not encrypted."
            raise SsoFailed(TOKEN_FAULTS.get(type(error), unreadable)) from None

    def _keys_for(self, header: Json) -> list[Any]:
        """The keys that may have signed. A published key never serves as a shared secret."""
        algorithm = header.get("alg")
        if algorithm not in PUBLIC_KEY_ALGORITHMS + CLIENT_SECRET_ALGORITHMS:
            raise SsoFailed("The ID token is not signed, or not with an algorithm that this site accepts. Use RS256.")
        if algorithm not in (self.metadata.get("id_token_signing_alg_values_supported") or ["RS256"]):
            raise SsoFailed(f"The ID token is signed with {algorithm}, which the provider's metadata does not list.")
        if algorithm in CLIENT_SECRET_ALGORITHMS:
            return [self.provider.client_secret]
        keys = []
        for key in _fetch("list of keys", self._endpoint("jwks_uri")).get("keys") or []:
            if not isinstance(key, dict) or key.get("use", "sig") != "sig" or key.get("alg", algorithm) != algorithm:
                continue
            if "kid" in header and key.get("kid") != header["kid"]:
                continue
            try:
                keys.append(jwt.PyJWK(key, algorithm).key)
            except (jwt.PyJWTError, ValueError):
                # A key of another type, or a damaged one.
                continue
        return keys

    def _check_binding(self, claims: Json, attempt: Attempt) -> None:
        """The token is for this client and this very attempt."""
        client_id = self.provider.client_id
        if claims.get("azp", client_id) != client_id:
            raise SsoFailed("The ID token was issued to another client (azp).")
        if claims["aud"] not in (client_id, [client_id]) and "azp" not in claims:
            raise SsoFailed("The ID token is also meant for others (aud), and does not say whom it was issued to.")
        if claims["nonce"] != attempt.nonce:
            raise SsoFailed("The ID token belongs to another sign-in (nonce).")
        if not claims["sub"]:
            raise SsoFailed("The ID token lacks the claim sub.")
        earliest = attempt.began - CLOCK_SKEW_SECONDS
        if int(claims["iat"]) < earliest:
            raise SsoFailed("The ID token is older than this sign-in (iat). Check the clocks of both servers.")
        if attempt.max_age is not None:
            signed_in_at = claims.get("auth_time")
            if not (signed_in_at and isinstance(signed_in_at, int | float)):
                raise SsoFailed(
                    "The ID token does not say when you signed in at the provider (auth_time). Go back and use your "
                    "password or passkey. If you have neither, ask the site's operator to reset your password, so "
                    "that you can choose one."
                )
            if signed_in_at < (earliest if attempt.afresh else earliest - attempt.max_age):
                raise SsoFailed("The provider did not ask you to sign in again (auth_time). Sign out there first.")


def code_in(query: Mapping[str, Any]) -> str:
    """`query` is what the browser brought back from the provider."""
    if "error" in query or "code" not in query:
        raise SsoFailed(_explain(query.get("error")) or "The provider sent you back without signing you in.")
    return query["code"]


def _fetch(what: str, address: str, **options: Any) -> Json:
    return _read(what, _send(what, address, "GET", **options))


def _send(what: str, address: str, method: str, **options: Any) -> "Response":
    # It takes 7 MB, which a site without a provider is spared.
    import requests

    try:
        # A redirect could lead a secret to another host, or off HTTPS.
        return requests.request(method, address, timeout=TIMEOUT_SECONDS, allow_redirects=False, **options)
    except requests.exceptions.SSLError:
        raise SsoFailed(
            f"The certificate of the provider's {what} is not trusted. A private authority needs REQUESTS_CA_BUNDLE."
        ) from None
    except OSError as error:
        raise SsoFailed(f"The provider's {what} cannot be reached ({type(error).__name__}).") from None


def _read(what: str, response: "Response") -> Json:
    body = _json(response)
    if response.status_code != 200 or "error" in body:
        status = f"The provider's {what} answered with HTTP status {response.status_code}."
        raise SsoFailed(_explain(body.get("error")) or status)
    if not body:
        raise SsoFailed(f"The provider's {what} did not answer in plain JSON.")
    return body


def _json(response: "Response") -> Json:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _explain(code: object) -> str:
    return f"{ERRORS[str(code)]} ({code})." if str(code) in ERRORS else ""
