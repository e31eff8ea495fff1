"""The pages behind one-time links, which are the only ways to an account."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import ResolverMatch, reverse
from django.views.decorators.http import require_safe

from blindpanel.accounts import actions, gate, known_browser, links, passkeys
from blindpanel.accounts.credentials import Credential
from blindpanel.accounts.forms import FirstAccountForm, NewAccountForm, NewCredentialForm, SignInForm
from blindpanel.errors import Problem
from blindpanel.models import Study, User
from blindpanel.studies import membership
from blindpanel.studies.roles import DUTIES
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done, form_page, signed_in

JOIN_PAGE = "account/join.html"


@links.behind_link
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    actions.check_first_account_token(token)

    def submit(email: str, name: str, password: str | None = None) -> HttpResponse:
        user = actions.make_first_account(token, email=email, name=name, credential=_chosen(request, password))
        return _let_in(request, user)

    lead = "Make the first account. It manages the site's accounts, and may start studies."
    page: dict[str, Any] = {"title": "Welcome", "lead": lead, "passkey": passkeys.offer_to_make(request, "")}
    return form_page(request, FirstAccountForm, submit, button="Make the account", template=JOIN_PAGE, **page)


@links.behind_link
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    offer = membership.find_invitation(token)
    title = f"Join {offer.study.name}"
    duty = DUTIES[offer.role]
    lead = f"You are invited as {offer.role}: someone who {duty[0].lower()}{duty[1:]}"

    def accept() -> HttpResponse:
        membership.accept_invitation(signed_in(request), token)
        return done(request, "You have joined the study.", first_page(offer.study))

    def join(name: str, password: str | None = None) -> HttpResponse:
        user = actions.join_by_invitation(token, name=name, credential=_chosen(request, password))
        return _let_in(request, user, first_page(offer.study))

    if request.user.is_authenticated and request.user.email == offer.email:
        return form_page(request, ConfirmForm, accept, title=title, lead=lead, button="Join the study")
    if request.user.is_authenticated:
        return _for_another(request, offer.email, title=title, lead=lead)
    if User.objects.filter(email=offer.email).exists():
        return _sign_in_to_join(request, offer.email, title=title, lead=lead)
    return _choose_credential(request, NewAccountForm, join, offer.email, title=title, lead=lead, button="Join")


@links.behind_link
def account_link(request: HttpRequest, token: str) -> HttpResponse:
    link = actions.find_link(token)
    title = "Get back into your account" if link.user else "Make your account"

    def reopen() -> HttpResponse:
        user = actions.use_link(token)
        response = done(request, "Now sign in as before. You will then set up a new second factor.", "account_login")
        known_browser.remember(response, user)
        return response

    def submit(password: str | None = None, name: str = "") -> HttpResponse:
        return _let_in(request, actions.use_link(token, name=name, credential=_chosen(request, password)))

    if request.user.is_authenticated:
        return _for_another(request, link.email, title=title)
    if not actions.needs_credential(link):
        lead = "The site's operator has reset your second factor."
        return form_page(request, ConfirmForm, reopen, title=title, lead=lead, button="Continue")
    form = NewCredentialForm if link.user else NewAccountForm
    with_passkey = actions.may_take_passkey(link)
    return _choose_credential(request, form, submit, link.email, with_passkey, title=title, button="Continue")


@require_safe
def back_to_link(request: HttpRequest) -> HttpResponse:
    return redirect(links.waiting_page(request) if waiting_link(request) else "home")


def first_page(study: Study) -> str:
    """Where a new member lands. From there a rater is sent on to the briefing of their open round."""
    return reverse("study", args=[study.pk], query={"joined": "1"})


def accept_if_waiting(request: HttpRequest, user: User, onward: str | None) -> str | None:
    """Someone who signed in on an invitation's page has already said yes to it. Return where they go next."""
    link = waiting_link(request)
    if onward == reverse("back-to-link") and link and link.func is invitation:
        # The invitation's own page then says what stands in the way.
        with suppress(Problem):
            member = membership.accept_invitation(user, link.kwargs["token"])
            messages.success(request, "You have joined the study.")
            return first_page(member.study)
    return onward


def waiting_link(request: HttpRequest) -> ResolverMatch | None:
    link = links.waiting(request)
    return link if link and link.func in (invitation, account_link) else None


def _chosen(request: HttpRequest, password: str | None) -> Credential:
    return Credential(passkey=passkeys.made(request)) if passkeys.was_used(request) else Credential(password)


def _let_in(request: HttpRequest, user: User, onward: str | None = None) -> HttpResponse:
    return gate.let_in(request, user, second_factor_given=passkeys.was_used(request), onward=onward)


def _for_another(request: HttpRequest, email: str, **context: str) -> HttpResponse:
    return render(request, "account/link_for_another.html", {"email": email, **context})


def _sign_in_to_join(request: HttpRequest, email: str, **context: Any) -> HttpResponse:
    context |= {
        "email": email,
        "form": SignInForm(initial={"email": email}),
        "button": "Sign in and join",
        "onward": reverse("back-to-link"),
        "passkey": passkeys.offer_to_use(request),
        "sso": settings.SSO_NAME,
    }
    return render(request, "account/sign_in.html", context)


def _choose_credential(
    request: HttpRequest, form: Any, submit: Any, email: str, with_passkey: bool = True, **context: Any
) -> HttpResponse:
    context["passkey"] = passkeys.offer_to_make(request, email) if with_passkey else None
    return form_page(request, form, submit, template=JOIN_PAGE, email=email, sso=settings.SSO_NAME, **context)
