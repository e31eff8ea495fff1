from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path

from blindpanel.accounts import (
    confirming,
    joining,
    links,
    operating,
    own_passkeys,
    own_sessions,
    second_factor,
    signing_in,
    unsent_forms,
)
from blindpanel.errors import NotFound


@login_not_required
def single_sign_on(request: HttpRequest, step: str) -> HttpResponse:
    if settings.SSO_PROVIDER is None:
        raise NotFound("This site has no single sign-on.")
    # Its libraries take memory that a site without a provider can keep.
    from blindpanel.accounts import sso

    return getattr(sso, step)(request)


urlpatterns = [
    path("join/", links.open_link, name="open-link"),
    path("join/<slug:mark>/", links.at_link, name="at-link"),
    path("welcome/<slug:token>/", joining.first_account, name="first-account"),
    path("invitations/<slug:token>/", joining.invitation, name="invitation"),
    path("links/<slug:token>/", joining.account_link, name="account-link"),
    path("sign-in/link/", joining.back_to_link, name="back-to-link"),
    path("sign-in/with/sso/", single_sign_on, {"step": "start"}, name="sso"),
    path("sign-in/with/sso/callback/", single_sign_on, {"step": "callback"}, name="sso-callback"),
    # django-allauth looks for these two by name.
    path("sign-in/", signing_in.sign_in, name="account_login"),
    path("sign-in/code/", signing_in.give_code, name="mfa_authenticate"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("unsaved/", unsent_forms.unsent_form, name="unsent-form"),
    path("account/", signing_in.account, name="account"),
    path("account/password/", signing_in.change_password, name="change-password"),
    path("account/confirm/", confirming.confirm, name="confirm"),
    path("account/sign-ins/", own_sessions.sign_ins, name="sign-ins"),
    path("account/sign-ins/end/", own_sessions.end_others, name="end-sessions"),
    path("account/sign-ins/<slug:handle>/end/", own_sessions.end_one, name="end-sign-in"),
    path("account/second-factor/", second_factor.set_up, name="second-factor"),
    path("account/spare-codes/", second_factor.new_spare_codes, name="spare-codes"),
    path("account/passkeys/new/", own_passkeys.add, name="add-passkey"),
    path("account/passkeys/<int:passkey_id>/remove/", own_passkeys.remove, name="remove-passkey"),
    path("accounts/", operating.accounts, name="accounts"),
    path("accounts/sign-out/", operating.end_all_sessions, name="end-all-sessions"),
    path("accounts/new/", operating.new_account, name="new-account"),
    path("accounts/links/<int:link_id>/withdraw/", operating.withdraw_offer, name="withdraw-account-link"),
    path("accounts/<int:user_id>/", operating.change_account, name="change-account"),
    path("accounts/<int:user_id>/reset/", operating.reset_account, name="reset-account"),
]
