"""What a provider may send, right and wrong. The rules are those of OpenID Connect Core and Discovery."""

import base64
import hmac
import html
import json
import time

import pytest
from django.urls import reverse
from joserfc.jwk import ECKey, OctKey, RSAKey

from blindpanel.accounts import gate, sso
from blindpanel.digests import canonical, digest
from blindpanel.models import User
from blindpanel.studies import membership
from tests.blindpanel.provider import CLIENT_ID, SECRET, ScriptedProvider, use_provider
from tests.blindpanel.signing import browser, is_in, pair_app, submit, where
from tests.world import make_user

HOUR = 3600


@pytest.fixture(scope="module")
def server():
    with ScriptedProvider() as server:
        yield server
        server.shutdown()


@pytest.fixture
def provider(server, settings, db):
    server.reset()
    use_provider(settings, server.issuer)
    return server


def link(user, issuer):
    """As release 0.1.0 stored it."""
    user.sso_identity = digest("site", "sso", canonical([issuer, "s-1"]))
    user.save()
    return user


@pytest.fixture
def ada(provider):
    return link(make_user("Ada"), provider.issuer)


@pytest.fixture
def invited(team):
    client = browser()
    token = membership.invite(team.admin, email="new@example.org", role="auditor")
    client.get(reverse("invitation", args=[token]), follow=True)
    return client


@pytest.fixture
def refused(provider, caplog):
    """The page and the log both name the cause, and the log names nobody."""

    def check(cause, client=None, **claims):
        client = client or browser()
        caplog.clear()
        page = provider.visit(client, **claims)
        assert page.status_code in (403, 502) and not is_in(client)
        assert cause in html.unescape(page.text) and cause in caplog.text
        assert not any(personal in caplog.text for personal in ("new@example.org", "Newt", "s-1"))

    return check


def gets_in(provider, client=None, **claims):
    client = client or browser()
    provider.visit(client, **claims)
    return is_in(client)


def encoded(part):
    return base64.urlsafe_b64encode(part if isinstance(part, bytes) else json.dumps(part).encode()).decode().rstrip("=")


def test_the_addresses_are_those_that_operators_have_registered(provider, ada):
    assert where(provider.visit(browser(), onward="/account/")) == "/account/"
    assert provider.asked["redirect_uri"] == "http://testserver/sign-in/with/sso/callback/"
    assert provider.asked["scope"] == "openid profile email"
    assert where(provider.visit(browser(), onward="https://elsewhere.example/")) == "/"


def test_each_required_claim_is_required(ada, refused):
    for claim in ("iss", "sub", "aud", "exp", "iat", "nonce"):
        refused(f"lacks the claim {claim}", **{claim: None})


def test_each_claim_is_checked(provider, ada, refused):
    now = int(time.time())
    refused("(iss)", iss=provider.issuer + "/other")
    refused("(iss)", iss=provider.issuer[:-1])
    refused("(aud)", aud="another")
    refused("(aud)", aud=[CLIENT_ID, "another"])
    refused("(azp)", azp="another")
    refused("(azp)", aud=[CLIENT_ID, "another"], azp="another")
    refused("(nonce)", nonce="another")
    refused("(exp)", exp=now - HOUR)
    refused("(iat, nbf)", iat=now + HOUR)
    refused("(iat, nbf)", nbf=now + HOUR)
    refused("(iat)", iat=now - HOUR)
    refused("lacks the claim sub", sub="")
    refused("cannot be read", sub=7)
    refused("cannot be read", exp="soon")
    refused("cannot be read", exp=[])
    assert gets_in(provider, aud=[CLIENT_ID])
    assert gets_in(provider, aud=[CLIENT_ID, "its-project"], azp=CLIENT_ID)
    assert gets_in(provider, iat=now + 60) and gets_in(provider, iat=now - 60)


def test_a_new_key_works_and_a_withdrawn_one_does_not(provider, ada, refused):
    assert gets_in(provider)
    new = ECKey.generate_key("P-256", {"kid": "second"})
    provider.published = [{"kty": "of the future"}, *provider.published, new.as_dict(private=False)]
    for header in ({"kid": "second"}, {}):
        provider.sign_with(new, alg="ES256", **header)
        assert gets_in(provider)
    provider.sign_with(provider.key, alg="PS256", kid="first")
    assert gets_in(provider)
    del provider.published[1]
    refused("signature does not match")


def test_a_key_serves_only_its_own_use_and_algorithm(provider, ada, refused):
    for limit in ({"use": "enc"}, {"alg": "PS256"}):
        provider.published = [provider.key.as_dict(private=False) | limit]
        refused("signature does not match")


def test_a_token_that_the_provider_did_not_sign_is_refused(provider, ada, refused):
    stranger = RSAKey.generate_key(2048)
    provider.sign_with(stranger, alg="RS256", kid="first", jwk=stranger.as_dict(private=False))
    refused("signature does not match")

    provider.sign = lambda claims: f"{encoded({'alg': 'none'})}.{encoded(claims)}."
    refused("is not signed")

    def with_the_public_key_as_a_secret(claims):
        signed = f"{encoded({'alg': 'HS256', 'kid': 'first'})}.{encoded(claims)}"
        return f"{signed}.{encoded(hmac.digest(provider.key.as_pem(private=False), signed.encode(), 'sha256'))}"

    provider.sign = with_the_public_key_as_a_secret
    refused("signature does not match")

    provider.sign = lambda claims: "not a token"
    refused("cannot be read")


def test_the_client_secret_signs_only_where_the_provider_says_so(provider, ada, refused):
    provider.sign_with(OctKey.import_key(SECRET), alg="HS256")
    assert gets_in(provider)
    provider.metadata["id_token_signing_alg_values_supported"] = ["RS256"]
    refused("metadata does not list")


def test_the_metadata_must_name_the_issuer_that_is_set(provider, ada, refused):
    provider.metadata["issuer"] = "https://id.example.org"
    refused("names the issuer 'https://id.example.org'")
    provider.metadata["issuer"] = f"{provider.issuer}/{{tenantid}}/v2.0"
    refused("your tenant's ID")


def test_the_setting_may_lack_the_final_slash_or_be_the_metadatas_address(provider, settings):
    provider.metadata["issuer"] += "/"
    link(make_user("Ada"), provider.metadata["issuer"])
    assert gets_in(provider)
    use_provider(settings, f"{provider.issuer}/.well-known/openid-configuration")
    assert gets_in(provider)


def test_an_endpoint_that_is_missing_or_not_https_is_named(provider, ada, refused):
    for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
        for address in (None, "ftp://127.0.0.1/"):
            provider.reset()
            provider.metadata[name] = address
            refused(f"no https:// address as {name}")


def test_an_answer_that_is_not_one_is_named(provider, invited, refused):
    for path, status, body, cause in [
        ("/.well-known/openid-configuration", 404, b"", "metadata answered with HTTP status 404"),
        ("/.well-known/openid-configuration", 200, b"<html>", "metadata did not answer in plain JSON"),
        ("/token", 400, {"error": "invalid_grant", "error_description": "for Newt"}, "(invalid_grant)"),
        ("/token", 400, {"error": "Newt"}, "token endpoint answered with HTTP status 400"),
        ("/token", 200, {"access_token": "a-token"}, "no ID token"),
        ("/keys", 200, [], "list of keys did not answer in plain JSON"),
        ("/keys", 200, {"keys": None}, "signature does not match"),
        ("/userinfo", 401, b"", "userinfo endpoint answered with HTTP status 401"),
        ("/userinfo", 200, {"sub": "s-2"}, "(sub)"),
        ("/userinfo", 200, {"name": "Newt"}, "(sub)"),
    ]:
        provider.overrides = {path: (status, body)}
        refused(cause, invited)


@pytest.mark.parametrize("offered", [None, ["client_secret_basic"], ["client_secret_basic", "client_secret_post"]])
def test_a_client_that_is_held_to_basic_authentication(provider, ada, offered):
    pair = b"blindpanel:an%20invented%20secret%3A%20100%25%20%2Blong%20enough%2B%20for%20a%20MAC"
    right = f"Basic {base64.b64encode(pair).decode()}"
    provider.metadata["token_endpoint_auth_methods_supported"] = offered
    provider.accepts = lambda headers, form: headers["Authorization"] == right and "client_secret" not in form
    assert gets_in(provider)


def test_a_provider_that_does_not_decode_basic_authentication(provider, ada):
    right = f"Basic {base64.b64encode(f'{CLIENT_ID}:{SECRET}'.encode()).decode()}"
    provider.accepts = lambda headers, form: headers["Authorization"] == right
    for refusal in [(401, b""), (400, {"error": "invalid_client"}), (403, {"error": "unauthorized_client"})]:
        provider.refusal = refusal
        assert gets_in(provider)


def test_a_secret_in_the_form_and_a_wrong_secret(provider, ada, refused):
    provider.metadata["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
    provider.accepts = lambda headers, form: form["client_secret"] == SECRET and "Authorization" not in headers
    assert gets_in(provider)
    provider.accepts = lambda headers, form: False
    refused("OIDC_CLIENT_SECRET")
    provider.metadata["token_endpoint_auth_methods_supported"] = ["private_key_jwt"]
    refused("neither client_secret_basic nor client_secret_post")


def test_the_id_token_is_enough_without_a_userinfo_endpoint(provider, invited):
    del provider.metadata["userinfo_endpoint"]
    assert gets_in(provider, invited)
    assert User.objects.get(email="new@example.org").name == "Newt"


def test_the_address_may_come_from_userinfo_alone(provider, invited):
    provider.userinfo |= {"email": "New@example.org", "name": "Newt"}
    assert gets_in(provider, invited, email=None, name=None)
    assert User.objects.get(email="new@example.org").name == "Newt"


def test_a_missing_or_unverified_address_is_named(provider, invited, refused):
    refused("sent no e-mail address", invited, email=None)
    for no in (False, "False", 0):
        refused("has not verified", invited, email_verified=no)
    provider.userinfo["email_verified"] = False
    refused("has not verified", invited)


def test_a_linked_account_needs_no_address(provider, ada):
    assert gets_in(provider, email=None) and gets_in(provider, email_verified=False)


def test_an_attempt_is_answered_once_and_in_time(provider, ada, refused, monkeypatch):
    client = browser()
    refused("(nonce)", client, nonce="another")
    assert "was already used" in provider.send_back(client, code="a-code").text
    monkeypatch.setattr(sso, "ATTEMPT_SECONDS", 0)
    refused("took too long")


def test_a_second_tab_does_not_spoil_the_first(provider, ada):
    client, sign = browser(), provider.sign

    def after_another_start(claims):
        client.get(reverse("sso"))
        return sign(claims)

    provider.sign = after_another_start
    assert gets_in(provider, client)


def test_a_site_without_a_provider_has_no_such_pages(db, client):
    assert client.get(reverse("sso")).status_code == client.get(reverse("sso-callback")).status_code == 404


@pytest.fixture
def declared(settings, second_factor):
    settings.SSO_SECOND_FACTOR = True


def test_the_providers_second_factor_must_show_in_amr(provider, ada, declared, refused):
    for amr in (["mfa"], ["pwd", "otp"], ["hwk", "fpt"]):
        assert gets_in(provider, amr=amr)
    for amr in (None, [], ["pwd"], ["pwd", "pin"], ["otp", "sms"], "mfa", [{}]):
        refused("did not confirm that you gave a second factor", amr=amr, acr="gold")


def test_amr_counts_for_nothing_without_the_operators_word(provider, ada, second_factor):
    assert where(provider.visit(browser(), amr=["mfa"])) == reverse("second-factor")


def test_the_operator_can_ask_for_an_acr(provider, ada, declared, refused, settings):
    use_provider(settings, provider.issuer, ("gold", "platinum"))
    assert gets_in(provider, acr="gold")
    assert provider.asked["acr_values"] == "gold platinum"
    refused("did not confirm", acr="silver", amr=["mfa"])


def test_the_providers_second_factor_is_no_older_than_a_session(provider, ada, declared, refused):
    assert gets_in(provider, amr=["mfa"], auth_time=int(time.time()) - 11 * HOUR)
    assert provider.asked["max_age"] == str(12 * HOUR)
    refused("(auth_time)", amr=["mfa"], auth_time=int(time.time()) - 13 * HOUR)
    refused("(auth_time)", amr=["mfa"], auth_time=None)


def test_one_factor_at_the_provider_is_followed_by_the_sites_own(provider, ada, second_factor, settings):
    client = browser()
    _, codes = pair_app(client, provider.visit(client))
    settings.SSO_SECOND_FACTOR = True
    client = browser()
    page = provider.visit(client, amr=["pwd"])
    assert not is_in(client)
    submit(client, page, code=codes[0])
    assert is_in(client)


def test_one_factor_does_not_use_up_an_invitation(provider, invited, declared, refused):
    refused("did not confirm", invited, amr=["pwd"])
    assert gets_in(provider, invited, amr=["mfa"])


def test_someone_who_is_signed_in_is_asked_afresh(provider, ada, settings):
    client = browser()
    provider.visit(client)
    assert where(provider.send_back(client, code="a-code")) == "/"
    assert "as someone else" in provider.visit(client, sub="s-2").text
    assert (provider.asked["prompt"], provider.asked["max_age"]) == ("login", "60")
    assert "(auth_time)" in provider.visit(client, auth_time=int(time.time()) - 600).text
    for unknown in (None, 0):
        page = provider.visit(client, auth_time=unknown).text
        assert "does not say when" in page
        assert "If you have neither, ask the site" in page
    assert gate.SHOWN not in client.session

    assert where(provider.visit(client, onward="/account/", amr=["mfa"])) == "/account/"
    assert client.session[gate.SHOWN].keys() == {gate.PROVIDER}
    settings.SSO_SECOND_FACTOR = True
    provider.visit(client, amr=["mfa"])
    assert gate.PROVIDER_BOTH in client.session[gate.SHOWN]


def test_the_provider_and_a_code_confirm_a_change_of_factors(provider, ada, second_factor):
    client = browser()
    _, codes = pair_app(client, provider.visit(client))
    page = client.get(reverse("add-passkey"), follow=True)
    assert "Confirm with Invented ID" in page.text
    page = provider.visit(client, onward=page.wsgi_request.get_full_path())
    assert where(page) == reverse("confirm")
    assert where(submit(client, page, code=codes[0])) == reverse("add-passkey")
