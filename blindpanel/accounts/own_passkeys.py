"""The pages on which a user adds and removes passkeys."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from blindpanel.accounts import actions, passkeys
from blindpanel.accounts.confirming import confirmed
from blindpanel.accounts.forms import PasskeyNameForm
from blindpanel.errors import NotFound
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done, form_page, signed_in


@confirmed
def add(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)

    def submit(name: str) -> HttpResponse:
        actions.add_passkey(user, passkeys.made(request), name=name)
        return done(request, "The passkey is added. You can now sign in with it alone.", "account")

    return form_page(
        request,
        PasskeyNameForm,
        submit,
        title="Add a passkey",
        lead="A passkey signs you in with this device's fingerprint, face or PIN. You then need no password or code.",
        button="Add the passkey",
        template="account/add_passkey.html",
        passkey=passkeys.offer_to_make(request, user.email, user),
        back=reverse("account"),
    )


@confirmed
def remove(request: HttpRequest, passkey_id: int) -> HttpResponse:
    user = signed_in(request)
    passkey = passkeys.of(user).filter(pk=passkey_id).first()
    if passkey is None:
        raise NotFound("You have no such passkey.")

    def submit() -> HttpResponse:
        actions.remove_passkey(user, passkey_id)
        return done(request, "The passkey is removed.", "account")

    title, lead = (
        f"Remove “{passkey}”",
        "It will no longer sign you in. If the device is lost, also end its sign-in.",
    )
    back = reverse("account")
    return form_page(request, ConfirmForm, submit, title=title, lead=lead, button="Remove it", danger=True, back=back)
