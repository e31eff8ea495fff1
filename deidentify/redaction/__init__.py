"""Takes the people out of text and leaves its meaning. docs/redaction.md says what goes and what stays."""

from deidentify.redaction.redactor import Redactor

__all__ = ["Redactor"]
