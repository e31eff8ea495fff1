from typing import Any

from django import forms

from blindpanel.accounts import passkeys
from blindpanel.models import User

CODE_HELP = "Six digits from your authenticator app, or one of your spare sign-in codes."


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": autocomplete})
    return forms.CharField(label=label, widget=widget, strip=False, max_length=500, help_text=help_text)


def _own_email(**attrs: Any) -> forms.EmailField:
    widget = forms.EmailInput(attrs={"autocomplete": "username", **attrs})
    return forms.EmailField(label="E-mail address", max_length=254, widget=widget)


def _code(label: str, help_text: str = "", **attrs: Any) -> forms.CharField:
    widget = forms.TextInput(attrs={"autocomplete": "one-time-code", "inputmode": "numeric", **attrs})
    return forms.CharField(label=label, help_text=help_text, max_length=40, widget=widget)


class OrPasskey(forms.Form):
    """A form in which a passkey, if one was used, takes the place of some fields."""

    replaced: tuple[str, ...] = ()

    def full_clean(self) -> None:
        fields = self.fields
        if self.data.get(passkeys.ANSWER):
            self.fields = {name: field for name, field in fields.items() if name not in self.replaced}
        super().full_clean()
        self.fields = fields


class SignInForm(OrPasskey):
    replaced = ("email", "password", "code")
    email = _own_email(autofocus=True)
    password = _password("Password", "current-password")


class SignInWithCodeForm(SignInForm):
    """After too many wrong passwords."""

    code = _code("Code", CODE_HELP)


class CodeForm(forms.Form):
    code = _code("Code", CODE_HELP, autofocus=True)


class FactorsForm(OrPasskey):
    replaced = ("password", "code")
    password = _password("Password", "current-password")
    code = _code("Code", CODE_HELP)

    def __init__(self, *args: Any, asked: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {name: self.fields[name] for name in asked}


class PasskeyNameForm(forms.Form):
    name = forms.CharField(label="A name for it", help_text="Such as “Work laptop”.", max_length=60, required=False)


class AuthenticatorForm(OrPasskey):
    replaced = ("new_code",)
    new_code = _code("Six-digit code from the app")


class NewPasswordForm(forms.Form):
    password = _password("New password", "new-password", "At least 12 characters. Four random words do well.")
    password_again = _password("The same again", "new-password")

    def clean(self) -> None:
        if self.cleaned_data.pop("password_again", None) != self.cleaned_data.get("password"):
            self.add_error("password_again", "The two passwords differ.")


class NewCredentialForm(OrPasskey, NewPasswordForm):
    replaced = ("password", "password_again")


class NewAccountForm(NewCredentialForm):
    name = forms.CharField(label="Your name", max_length=100, widget=forms.TextInput(attrs={"autocomplete": "name"}))


class FirstAccountForm(NewAccountForm):
    email = _own_email()


class ChangePasswordForm(NewPasswordForm):
    current_password = _password("Current password", "current-password")
    field_order = ["current_password"]


class RightsForm(forms.Form):
    may_start_studies = forms.BooleanField(required=False, help_text="They become the admin of each study they start.")
    is_operator = forms.BooleanField(
        label="Operator", required=False, help_text="Manages accounts. That gives no view into any study."
    )


class OfferForm(RightsForm):
    email = forms.EmailField(label="E-mail address", max_length=User._meta.get_field("email").max_length)
    field_order = ["email"]


class AccountForm(RightsForm):
    is_active = forms.BooleanField(
        label="Enabled", required=False, help_text="Disabling ends their sign-ins and API tokens, and keeps their work."
    )
    field_order = ["is_active"]


class ResetForm(forms.Form):
    forgotten = forms.BooleanField(
        label="Reset the password", required=False, help_text="Their single sign-on is unlinked too."
    )
    second_factor = forms.BooleanField(
        label="Reset the second factor",
        required=False,
        help_text="Their passkeys, authenticator app and spare codes stop working. Tick this for a lost device.",
    )
