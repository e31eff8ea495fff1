"""Signing in and out, and a user's own account."""

from typing import Any

from allauth.account.stages import LoginStageController
from allauth.account.utils import get_next_redirect_url
from allauth.mfa.stages import AuthenticateStage
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from blindpanel.accounts import actions, checks, confirming, gate, passkeys, spare_codes
from blindpanel.accounts.forms import ChangePasswordForm, CodeForm, NewPasswordForm, SignInForm, SignInWithCodeForm
from blindpanel.accounts.gate import SECOND_FACTOR_GIVEN, before_second_factor, let_in
from blindpanel.errors import WrongState
from blindpanel.studies.roles import Role
from blindpanel.web.pages import done, form_page, signed_in
from blindpanel.web.repeats import repeatable

SIGN_IN_PAGE = "account/sign_in.html"


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    onward = get_next_redirect_url(request)
    if request.user.is_authenticated:
        return redirect(onward if onward and onward.startswith("/") else "home")
    page: dict[str, Any] = {
        "title": "Sign in",
        "button": "Sign in",
        "onward": onward,
        "sso": settings.SSO_NAME,
        "no_accounts": not actions.has_accounts(),
        "passkey": passkeys.offer_to_use(request),
    }

    def submit(email: str = "", password: str = "", code: str = "") -> HttpResponse:
        if passkeys.was_used(request):
            return let_in(request, passkeys.owner(request), second_factor_given=True, onward=onward)
        if code:
            user = checks.password_with_code(email.lower(), password, code)
            return let_in(request, user, second_factor_given=True, onward=onward)
        try:
            user = checks.password_at_sign_in(request, email.lower(), password)
        except checks.CodeNeeded as problem:
            again = {"form": SignInWithCodeForm(initial={"email": email}), "refusal": problem}
            return render(request, SIGN_IN_PAGE, page | again, status=problem.status)
        return let_in(request, user, second_factor_given=False, onward=onward)

    form = SignInWithCodeForm if "code" in request.POST else SignInForm
    return form_page(request, form, submit, template=SIGN_IN_PAGE, **page)


@login_not_required
def give_code(request: HttpRequest) -> HttpResponse:
    stage = LoginStageController.enter(request, AuthenticateStage.key)
    if stage is None:
        return redirect("account_login")

    user = stage.login.user

    def submit(code: str) -> HttpResponse:
        checks.check_code(user, code)
        response = stage.exit()
        request.session[SECOND_FACTOR_GIVEN] = True
        return response

    has_code = actions.has_code(user)
    return form_page(
        request,
        CodeForm,
        submit,
        title="Enter your code" if actions.has_app(user) else "Finish with your passkey",
        lead="Lost your phone or device? The site's operator can give you a reset link.",
        button="Sign in",
        template="account/code.html",
        has_code=has_code,
        has_passkey=passkeys.of(user).exists(),
        passkey=passkeys.offer_to_use(request),
        onward=stage.login.redirect_url,
    )


@repeatable
@require_POST
@login_not_required
@before_second_factor
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    onward = get_next_redirect_url(request)
    return done(request, "You are signed out.", onward if onward and onward.startswith("/") else "account_login")


@require_safe
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    context = {
        "has_app": actions.has_app(user),
        "may_have_spare_codes": actions.may_have_spare_codes(user),
        "codes_left": spare_codes.left(user),
        "passkeys": passkeys.of(user),
        "sso": settings.SSO_NAME,
        "rates_in": user.memberships.filter(role=Role.RATER, removed_at=None).select_related("study"),
    }
    return render(request, "account/account.html", context)


def change_password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not user.has_usable_password():
        raise WrongState("You sign in with a passkey or through your organisation, and have no password here.")
    if not confirming.is_confirmed(request):
        return confirming.ask(request)
    # Someone who confirmed in another way has not yet shown that they know it.
    form = NewPasswordForm if gate.PASSWORD in confirming.shown(request) else ChangePasswordForm

    def submit(password: str, current_password: str | None = None) -> HttpResponse:
        if current_password is not None:
            checks.own_password(request, user, current_password)
        actions.change_password(user, password)
        auth.update_session_auth_hash(request, user)
        return done(request, "Your password is changed.", "account")

    lead = "This also ends your other sign-ins and your API tokens."
    return form_page(request, form, submit, title="Change your password", lead=lead, button="Change it", back="../")
