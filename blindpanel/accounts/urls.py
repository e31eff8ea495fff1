from django.urls import path

from blindpanel.accounts import joining, operating, own_passkeys, second_factor, signing_in, sso, unsent_forms

urlpatterns = [
    path("welcome/<slug:token>/", joining.first_account, name="first-account"),
    path("invitations/<slug:token>/", joining.invitation, name="invitation"),
    path("links/<slug:token>/", joining.account_link, name="account-link"),
    path("sign-in/link/", joining.back_to_link, name="back-to-link"),
    path("sign-in/with/sso/", sso.start, name="sso"),
    path("sign-in/with/sso/callback/", sso.callback, name="sso-callback"),
    # django-allauth looks for these two by name.
    path("sign-in/", signing_in.sign_in, name="account_login"),
    path("sign-in/code/", signing_in.give_code, name="mfa_authenticate"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("unsaved/", unsent_forms.unsent_form, name="unsent-form"),
    path("account/", signing_in.account, name="account"),
    path("account/password/", signing_in.change_password, name="change-password"),
    path("account/sessions/end/", signing_in.end_other_sessions, name="end-sessions"),
    path("account/second-factor/", second_factor.set_up, name="second-factor"),
    path("account/spare-codes/", second_factor.spare_codes, name="spare-codes"),
    path("account/passkeys/new/", own_passkeys.add, name="add-passkey"),
    path("account/passkeys/<int:passkey_id>/remove/", own_passkeys.remove, name="remove-passkey"),
    path("accounts/", operating.accounts, name="accounts"),
    path("accounts/new/", operating.new_account, name="new-account"),
    path("accounts/links/<int:link_id>/withdraw/", operating.withdraw_offer, name="withdraw-account-link"),
    path("accounts/<int:user_id>/", operating.change_account, name="change-account"),
    path("accounts/<int:user_id>/reset/", operating.reset_account, name="reset-account"),
]
