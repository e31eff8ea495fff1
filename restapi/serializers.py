"""How endpoints declare what they take and give. Limits and help texts come from the pages' forms."""

import math
from collections.abc import Mapping
from typing import Any

from django import forms
from rest_framework import serializers
from rest_framework.serializers import CharField, DictField, Field, IntegerField, ListField, Serializer

from blindpanel.web.extensions import check_extension
from blindpanel.web.forms import SecretField

Shape = type[Serializer]
Fields = dict[str, Field]
MAX_ID = 2**63 - 1


class Strict(Serializer):
    def to_internal_value(self, data: Any) -> Any:
        # A misspelt field would otherwise take its default without a word.
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            raise serializers.ValidationError({name: ["There is no such field."] for name in unknown[:20]})
        return super().to_internal_value(data)


def takes(name: str, /, **fields: Field) -> Shape:
    return type(name, (Strict,), fields)


def gives(name: str, /, **fields: Field) -> Shape:
    """Only the fields named here leave the server."""
    return type(name, (Serializer,), fields)


class Figures(Serializer):
    """Figures by name. An estimate is {"value", "low", "high"}, infinity is "inf", and undefined is null."""

    def to_representation(self, instance: Any) -> Any:
        return instance


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(number):
            self.fail("invalid")
        return number


class File(serializers.FileField):
    """Its bytes. The name is dropped, since it may be a person's."""

    def to_internal_value(self, data: Any) -> Any:
        with super().to_internal_value(data) as file:
            # A file that comes in pieces is checked once it is whole.
            sent = self.parent.initial_data
            if "piece" not in sent and not sent.get("upload"):
                check_extension(file.name, file)
            return file.read()


class Columns(ListField):
    """A multipart body repeats the field for each column, and gives one empty value for none."""

    child = CharField(allow_blank=True, trim_whitespace=False)

    def to_internal_value(self, data: Any) -> list[str]:
        return [name for name in super().to_internal_value(data) if name]


def like(field: forms.Field, **changes: Any) -> Field:
    """The API's twin of a form's field."""
    common: dict[str, Any] = {"help_text": field.help_text or field.label, "required": field.required} | changes
    if "default" in common:
        common["required"] = False
    optional = not common["required"]
    if isinstance(field, forms.BooleanField):
        return serializers.BooleanField(**common)
    if isinstance(field, forms.DateField):
        return serializers.DateField(allow_null=optional, **common)
    if isinstance(field, forms.IntegerField):
        kind = Number if isinstance(field, forms.FloatField) else IntegerField
        limits: dict[str, Any] = {"min_value": field.min_value, "max_value": field.max_value}
        return kind(allow_null=changes.get("default", 0) is None, **limits | common)
    if isinstance(field, forms.ChoiceField):
        choices = dict(field.choices)  # type: ignore[arg-type]
        return serializers.ChoiceField(
            [choice for choice in choices.items() if choice[0]], allow_blank="" in choices, **common
        )
    assert isinstance(field, forms.CharField)
    text = serializers.EmailField if isinstance(field, forms.EmailField) else CharField
    return text(max_length=field.max_length, trim_whitespace=field.strip, allow_blank=optional, **common)


def fields_of(form: type[forms.Form], *, but: tuple[str, ...] = ()) -> Fields:
    return {name: like(field) for name, field in form.base_fields.items() if name not in but}


def secret(help_text: str = "Yours. It opens the identity key for this request only.", **changes: Any) -> Field:
    return like(SecretField(label="Passphrase"), help_text=help_text, style={"input_type": "password"}, **changes)


def identifier(**options: Any) -> Field:
    return IntegerField(min_value=1, max_value=MAX_ID, **options)


def texts(**options: Any) -> Field:
    return ListField(child=CharField(allow_blank=True, trim_whitespace=False), **options)


def counts(**options: Any) -> Field:
    return DictField(child=IntegerField(), **options)


Passphrase = takes("Passphrase", passphrase=secret())
