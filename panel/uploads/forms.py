"""The two forms of an upload: choosing the file, and settling how it is read."""

from typing import Any

from django import forms

from blindpanel.tables import MAX_BYTES
from blindpanel.web.forms import TableField
from panel.uploads.base import Option

NO_COLUMN = "(none)"


class FileForm(forms.Form):
    file = TableField(help_text=f"CSV, TSV, Excel, ODS, JSON or JSON Lines, up to {MAX_BYTES // 2**20} MB.")


def offered_options(options: dict[str, Option], chosen: dict[str, Any], asked: str | None) -> dict[str, Option]:
    """A set of columns or a choice is offered once it is settled or asked for: untouched, it would read as "none"."""
    offered = {}
    for name, option in options.items():
        always = option.always_offered or option.takes in ("column", "column or none")
        if always or name == asked or chosen.get(name) is not None:
            offered[name] = option
    return offered


def options_form(offered: dict[str, Option], header: list[str], chosen: dict[str, Any]) -> forms.Form:
    """For display only: the reader itself judges what comes back."""
    form = forms.Form(initial={name: NO_COLUMN if value == "" else value for name, value in chosen.items()})
    columns = [(name, name) for name in header]
    for name, option in offered.items():
        if option.takes == "columns":
            widget = forms.CheckboxSelectMultiple
            form.fields[name] = forms.MultipleChoiceField(
                label=option.label, choices=columns, required=False, widget=widget
            )
        else:
            choices = list(option.choices.items()) if option.takes == "choice" else columns
            none = [(NO_COLUMN, "There is none")] if option.takes == "column or none" else []
            form.fields[name] = forms.ChoiceField(
                label=option.label, choices=[("", "Choose…"), *choices, *none], required=False
            )
    return form


def posted_options(options: dict[str, Option], posted: Any) -> dict[str, Any]:
    """What the form sent. An option that it did not offer, or that was left open, is for the reader to suggest."""
    chosen: dict[str, Any] = {}
    for name in set(posted.getlist("offered")) & options.keys():
        value = posted.get(name)
        if options[name].takes == "columns":
            chosen[name] = posted.getlist(name)
        elif options[name].takes == "choice":
            chosen[name] = value if value in options[name].choices else None
        else:
            chosen[name] = "" if value == NO_COLUMN else value or None
    return {name: value for name, value in chosen.items() if value is not None}
