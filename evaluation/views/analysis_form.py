"""The form of one kind of analysis, built from the options that the command takes."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from blindpanel.errors import Question
from blindpanel.tables.limits import MEGABYTE
from blindpanel.web.forms import TableField, TextField
from evaluation.analysis.kinds import SHEET, Kind
from evaluation.analysis.options import Option

# The command takes far more. A page shares its server with raters.
MAX_BYTES = 5 * MEGABYTE
MAX_CASES = 200_000
# Raters' answers are resampled, which costs far more for each row.
MAX_ANSWERS = 10_000


class AnalysisForm(forms.Form):
    """Every option stays text, and the kind judges it, so that the page and the command accept the same."""

    def __init__(self, *args: Any, kind: Kind, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = kind
        self.most_rows = MAX_ANSWERS if {"rater", "rating"} & set(kind.columns) else MAX_CASES
        if kind.columns:
            limits = f"up to {MAX_BYTES // MEGABYTE} MB and {self.most_rows:,} rows"
            formats = f"CSV, TSV, Excel, ODS, JSON or JSON Lines, {limits}."
            self.fields["file"] = TableField(required=False, help_text=formats)
        self.fields |= {option.name: _field(option) for option in kind.options}

    def clean_file(self) -> UploadedFile | None:
        file = self.cleaned_data["file"]
        if file and file.size > MAX_BYTES:
            raise forms.ValidationError(
                f"The file is larger than this page's limit of {MAX_BYTES // MEGABYTE} MB. "
                f"Remove unneeded columns, or use the command “blindpanel analyze {self.kind.name}”."
            )
        return file

    def settings(self) -> list[forms.BoundField]:
        return [self[option.name] for option in self.kind.options if not _is_layout(option)]

    def layout(self) -> list[forms.BoundField]:
        """What only a file with unusual headings needs."""
        return [self[option.name] for option in self.kind.options if _is_layout(option)]

    def layout_is_given(self) -> bool:
        return any(field.value() for field in self.layout())

    def typed(self) -> dict[str, str | list[str]]:
        given = self.cleaned_data
        return {o.name: given[o.name].splitlines() if o.repeats else given[o.name] for o in self.kind.options}


def question_form(kind: Kind, question: Question) -> forms.Form:
    """For display only. Its answer takes the place of whatever was typed for that option."""
    several = any(option.repeats for option in kind.options if option.name == question.option)
    form = forms.Form(use_required_attribute=False)
    form.fields["asked"] = forms.CharField(initial=question.option, widget=forms.HiddenInput)
    form.fields["answer"] = forms.ChoiceField(
        label=str(question),
        choices=[(choice, choice) for choice in question.choices],
        widget=forms.CheckboxSelectMultiple if several else forms.RadioSelect,
    )
    return form


def _is_layout(option: Option) -> bool:
    return option == SHEET or option.name.endswith("_column")


def _field(option: Option) -> forms.Field:
    help_text = f"{option.help[0].upper()}{option.help[1:]}." + " One to a line." * option.repeats
    shared: dict[str, Any] = {"required": option.required, "help_text": help_text, "initial": option.default}
    if option.choices:
        return forms.ChoiceField(choices=[(choice, choice) for choice in option.choices], **shared)
    return TextField(rows=2, **shared) if option.repeats else forms.CharField(max_length=500, **shared)
