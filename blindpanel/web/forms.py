"""Fields and rendering that all forms share."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from blindpanel.errors import BadInput
from blindpanel.web.extensions import check_extension


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class DateField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")


class TextField(forms.CharField):
    """Several lines of text."""

    def __init__(self, *, rows: int = 3, max_length: int = 2000, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea(attrs={"rows": rows}), max_length=max_length, **kwargs)

    def to_python(self, value: Any) -> str | None:
        # A browser counts a line break as one character against the limit, then sends two.
        return super().to_python(value.replace("\r\n", "\n") if isinstance(value, str) else value)


class TableField(forms.FileField):
    def validate(self, file: Any) -> None:
        super().validate(file)
        try:
            if file:
                check_extension(file.name, file)
        except BadInput as problem:
            raise forms.ValidationError(str(problem)) from None


class SecretField(forms.CharField):
    """A passphrase: never shown again, and never offered to the browser's memory."""

    def __init__(self, **kwargs: Any) -> None:
        widget = forms.PasswordInput(attrs={"autocomplete": "off"})
        super().__init__(widget=widget, strip=False, max_length=500, **kwargs)


class CodeField(forms.CharField):
    """A long code, copied from paper or a message. It is typed in view, since a slip is likelier than an onlooker."""

    def __init__(self, **kwargs: Any) -> None:
        widget = forms.TextInput(attrs={"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"})
        super().__init__(widget=widget, max_length=500, **kwargs)


class ConfirmForm(forms.Form):
    """For an action that needs only a button."""


class StudyForm(forms.Form):
    name = forms.CharField(max_length=120, help_text="Raters see it, so leave out any tool's or employee's name.")
    retention_date = DateField(
        label="Keep the data until",
        required=False,
        help_text="From that day you are reminded to delete the names, or the whole study.",
    )
