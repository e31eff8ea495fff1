"""Every column that could hold text says what it may hold, so that a new one is a decision and not an accident."""

from django.apps import apps
from django.db import models

CIPHERTEXT = """
    Chunk.sealed Wrap.sealed DecodeRequest.sealed Case.sealed Rating.sealed Parcel.sealed Reply.sealed FormReply.sealed
"""
DIGESTS_AND_RANDOM = """
    User.password User.sso_identity Study.key_id Invitation.token_hash AuditEntry.previous AuditEntry.hash
    Site.secret_digest Link.token_hash Keyring.public_key Wrap.salt Case.label Token.secret_hash Reply.key Reply.request
    FormReply.key FormReply.request Tries.key
"""
MADE_BY_THE_PRODUCT = """
    Site.address AuditEntry.action AuditEntry.data Chunk.name Round.counts Round.freeze_receipt Round.close_receipt
"""
# These two kinds are readable in a copy of the database, which docs/security.md says.
ABOUT_MEMBERS = "User.email User.name Invitation.email Link.email Member.held_for_name Member.held_for_email"
TYPED_BY_MEMBERS = """
    Study.name Member.tool Invitation.tool Tool.name Tool.indicators Tool.risk_metric Token.name
    Round.protocol_json Round.phrase Round.unwitnessed_reason Round.abandon_reason
"""
OURS = ("blindpanel", "deidentify", "panel", "evaluation", "restapi")


def test_every_column_of_text_is_classified():
    stored = {
        f"{model.__name__}.{field.name}"
        for model in apps.get_models()
        if model.__module__.startswith(OURS)
        for field in model._meta.fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField | models.BinaryField)
        and not field.choices
    }

    classified = f"{CIPHERTEXT} {DIGESTS_AND_RANDOM} {MADE_BY_THE_PRODUCT} {ABOUT_MEMBERS} {TYPED_BY_MEMBERS}"
    assert stored == set(classified.split())
