"""The forms of case material: its file, where the file goes, and a source's description."""

from collections.abc import Mapping
from typing import Any

from django import forms

from blindpanel.tables import MAX_BYTES
from blindpanel.tables.unpacking import MAX_LONG_BYTES
from deidentify.material import catalogue
from deidentify.material.naming import LONGEST_NAME
from deidentify.material.placing import EARLIER
from deidentify.material.source import Column, Role, Source

ROLES = {
    Role.TIME: "Date",
    Role.COUNT: "Number of events",
    Role.NUMBER: "Number",
    Role.CATEGORY: "Category",
    Role.IDENTIFIER: "Device, address or account",
    Role.TEXT: "Text",
}


class MaterialFileForm(forms.Form):
    file = forms.FileField(
        help_text=f"CSV or TSV up to {MAX_LONG_BYTES // 2**30} GB, as it is or packed with gzip or zip. "
        f"Parquet, Excel, ODS, JSON or JSON Lines up to {MAX_BYTES // 2**20} MB."
    )

    def clean(self) -> None:
        """A ticket stands for a file that was sent before."""
        if self.data.get("ticket"):
            self.errors.pop("file", None)


class PieceForm(forms.Form):
    file = forms.FileField()
    number = forms.IntegerField()
    ticket = forms.CharField(required=False)


def _name_field(help_text: str) -> forms.CharField:
    return forms.CharField(label="Name of the source", max_length=LONGEST_NAME, help_text=help_text)


def _from_tool_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Did the tool that you are testing produce or select these rows?",
        help_text="Raters who saw a tool's own alerts would only repeat the tool, and it would seem perfect.",
        choices={"no": "No, they are ordinary records", "yes": "Yes, such as its alerts: keep them from raters"},
        widget=forms.RadioSelect,
    )


class PlaceForm(forms.Form):
    source = _name_field("Raters see it. Next month's file goes under the same name.")
    earlier = forms.ChoiceField(
        label="There is a source of that name",
        choices={"keep": "Add this file to it", "replace": "Replace it with this file"},
        widget=forms.RadioSelect,
        required=False,
    )
    from_tool = _from_tool_field()

    def __init__(self, data: Any, *, chosen: dict[str, Any], sources: list[Source], scores: list[str]) -> None:
        """Columns named like `scores` settle the question of the tool."""
        from_tool = chosen.get("from_tool")
        known = catalogue.named(sources, chosen.get("source") or "")
        if from_tool is None and known and chosen.get("earlier") == "keep":
            from_tool = known.from_tool
        super().__init__(data, initial=chosen | {"from_tool": {True: "yes", False: "no", None: None}[from_tool]})
        self.scores = scores
        if scores:
            del self.fields["from_tool"]
        if not known:
            del self.fields["earlier"]


def posted_place(posted: Mapping[str, Any]) -> dict[str, Any]:
    """As typed, since a preview needs them before the form is complete."""
    earlier = posted.get("earlier")
    return {
        "source": posted.get("source") or None,
        "earlier": earlier if earlier in EARLIER else None,
        "from_tool": {"yes": True, "no": False}.get(posted.get("from_tool", "")),
    }


class SourceForm(forms.Form):
    name = _name_field("Raters see it.")
    from_tool = _from_tool_field()

    def __init__(self, *args: Any, source: Source, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.source = source
        self.initial = {"name": source.name, "from_tool": "yes" if source.from_tool else "no"}
        if source.holds_score:
            del self.fields["from_tool"]
        elif peers := catalogue.peer_columns(source):
            self.fields["peers"] = forms.ChoiceField(
                label="Compare each person with those who have the same",
                help_text="Such as role or department. It applies to every source.",
                choices=[("", "Not a column of this source"), *((column.key, column.title) for column in peers)],
                required=False,
                initial=source.peer_key,
            )
        for column in source.columns:
            self._add_fields(column)

    def _add_fields(self, column: Column) -> None:
        caption = forms.CharField(required=False, max_length=catalogue.LONGEST_CAPTION, initial=column.caption)
        caption.widget.attrs["aria-label"] = f"Caption for {column.name}"
        self.fields[f"caption_{column.key}"] = caption
        if column.role in catalogue.WORD_ROLES:
            choices = [(role.value, ROLES[role]) for role in catalogue.WORD_ROLES]
            role = forms.ChoiceField(choices=choices, initial=column.role.value, required=False)
            role.widget.attrs["aria-label"] = f"What {column.name} holds"
            self.fields[f"role_{column.key}"] = role

    def general(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "from_tool", "peers") if name in self.fields]

    def by_column(self) -> list[tuple[str, forms.BoundField, forms.BoundField | str]]:
        rows: list[tuple[str, forms.BoundField, forms.BoundField | str]] = []
        for column in self.source.columns:
            role = f"role_{column.key}"
            rows.append(
                (column.name, self[f"caption_{column.key}"], self[role] if role in self.fields else ROLES[column.role])
            )
        return rows

    def clean(self) -> dict[str, Any]:
        """The keywords of `describe_source`."""
        given, columns = self.cleaned_data, self.source.columns
        description: dict[str, Any] = {"name": given.get("name"), "captions": {}, "roles": {}}
        if "from_tool" in given:
            description["from_tool"] = given["from_tool"] == "yes"
        if "peers" in given:
            description["peer_column"] = next((each.name for each in columns if each.key == given["peers"]), "")
        for column in columns:
            description["captions"][column.name] = given.get(f"caption_{column.key}", "")
            description["roles"][column.name] = given.get(f"role_{column.key}") or column.role
        return description
