"""The operator's pages. They show accounts, and nothing about any study."""

from functools import wraps
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import auth
from django.db.models import Exists, OuterRef
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from blindpanel.accounts import actions, app_codes
from blindpanel.accounts.confirming import confirmed
from blindpanel.accounts.forms import AccountForm, OfferForm, ResetForm
from blindpanel.accounts.links import link_address
from blindpanel.accounts.models import Link
from blindpanel.errors import WrongState
from blindpanel.models import User
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import View, done, form_page, signed_in


def link_url(token: str, address: str) -> str:
    return address + link_address("account-link", token)


def _changes_sign_ins(view: View) -> View:
    """Else whoever found an operator's browser open could take any account."""

    @wraps(view)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        actions.require_operator(signed_in(request))
        return confirmed(view)(request, **kwargs)

    return checked


@require_safe
def accounts(request: HttpRequest) -> HttpResponse:
    actions.require_operator(signed_in(request))
    users = User.objects.order_by("-is_active", "email").annotate(
        has_second_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk"))),
        is_reset=Exists(Link.objects.filter(user=OuterRef("pk"))),
    )
    offers = Link.objects.filter(user=None).order_by("email")
    context = {
        "accounts": users,
        "offers": offers,
        "sso_is_enough": settings.SSO_SECOND_FACTOR,
        "with_sha1": app_codes.users_with_sha1() if settings.STRICT else set(),
    }
    return render(request, "account/accounts.html", context)


@_changes_sign_ins
def new_account(request: HttpRequest) -> HttpResponse:
    operator = signed_in(request)

    def submit(**fields: Any) -> HttpResponse:
        return _show_link(request, actions.offer_account(operator, **fields), fields["email"], "7 days")

    lead = "You get a one-time link, with which they choose their own password. Members whom a study invites need none."
    return form_page(request, OfferForm, submit, title="Make an account", lead=lead, button="Make the link", back="../")


@require_POST
def withdraw_offer(request: HttpRequest, link_id: int) -> HttpResponse:
    actions.withdraw_offer(signed_in(request), link_id)
    return done(request, "The link no longer works.", "accounts")


@_changes_sign_ins
def change_account(request: HttpRequest, user_id: int) -> HttpResponse:
    operator = signed_in(request)
    user = actions.find_account(user_id)

    def submit(**rights: bool) -> HttpResponse:
        actions.change_account(operator, user_id, **rights)
        return done(request, "The account is changed.", "home" if user == operator else "accounts")

    initial = model_to_dict(user, list(AccountForm.base_fields))
    return form_page(
        request, AccountForm, submit, title=user.name, lead=user.email, button="Save", initial=initial, back="../"
    )


@_changes_sign_ins
def reset_account(request: HttpRequest, user_id: int) -> HttpResponse:
    operator = signed_in(request)
    user = actions.find_account(user_id)
    if user == operator:
        raise WrongState(actions.OWN_RESET)

    def submit(forgotten: bool, second_factor: bool) -> HttpResponse:
        token = actions.reset(operator, user_id, password=forgotten, second_factor=second_factor)
        return _show_link(request, token, user.email, "24 hours")

    lead = (
        "First make sure that it is really they who ask. Their sign-ins and API tokens end at once, and they cannot "
        "sign in until they use the link. The reset shows in the audit trail of each of their studies."
    )
    title = f"Reset the sign-in of {user.name}"
    return form_page(request, ResetForm, submit, title=title, lead=lead, button="Reset", danger=True, back="../../")


@_changes_sign_ins
def end_all_sessions(request: HttpRequest) -> HttpResponse:
    operator = signed_in(request)

    def submit() -> HttpResponse:
        actions.end_all_sessions(operator)
        auth.update_session_auth_hash(request, operator)
        return done(request, "Everyone else is signed out, and all API tokens have ended.", "accounts")

    title = "Sign everyone out"
    lead = "Every sign-in but this one ends at once, and so does every API token. Saved work is kept."
    return form_page(request, ConfirmForm, submit, title=title, lead=lead, button=title, danger=True, back="../")


def _show_link(request: HttpRequest, token: str, email: str, valid_for: str) -> HttpResponse:
    lead = f"Give this link to {email}, by a way that you trust. It works once, within {valid_for}."
    context = {
        "title": "One-time link",
        "lead": lead,
        "secret": link_url(token, settings.SITE_URL),
        "back": reverse("accounts"),
    }
    return render(request, "blindpanel/secret.html", context)
