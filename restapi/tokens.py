"""The life of an API token. Only its hash is stored."""

import secrets
from contextlib import suppress
from datetime import datetime

from django.utils import timezone

from blindpanel import audit, sql
from blindpanel.accounts.actions import as_signed_in
from blindpanel.errors import BadInput, NotFound
from blindpanel.models import User
from blindpanel.studies.access import Actor, acting, actor_in
from blindpanel.studies.membership import hash_token
from blindpanel.studies.roles import Can
from restapi.models import Token

# So that a secret scanner, or a person, knows one when they see it.
PREFIX = "bp_"
MAX_TOKENS = 10


def create_token(actor: Actor, *, name: str, expires_at: datetime) -> str:
    """Return the secret, which is shown this once. A shredded study still has an audit trail to fetch."""
    secret = PREFIX + secrets.token_urlsafe(32)
    with as_signed_in(actor.user), acting(actor, Can.ENTER, even_if_shredded=True):
        if len(own_tokens(actor)) >= MAX_TOKENS:
            raise BadInput(f"You already have {MAX_TOKENS} tokens for this study. Revoke one first.")
        token = Token.objects.create(
            user=actor.user, study=actor.study, name=name, secret_hash=hash_token(secret), expires_at=expires_at
        )
        audit.record(actor, "token.created", token=token.pk, expires=f"{expires_at:%Y-%m-%d}")
    return secret


def revoke_token(actor: Actor, token_id: int) -> None:
    with acting(actor, Can.ENTER, even_if_shredded=True):
        if token_id not in [token.pk for token in own_tokens(actor)]:
            raise NotFound("You have no such token.")
        Token.objects.filter(pk=token_id).update(revoked_at=timezone.now())
        audit.record(actor, "token.revoked", token=token_id)


def own_tokens(actor: Actor) -> list[Token]:
    """Those that work."""
    tokens = Token.objects.filter(user=actor.user, study=actor.study).select_related("user")
    return [token for token in tokens if _works(token, actor)]


def holder(secret: str) -> tuple[Actor, Token] | None:
    """Who this secret acts as, if it works."""
    source = 'FROM restapi_token token JOIN blindpanel_user "user" ON "user".id = token.user_id WHERE secret_hash = %s'
    for token, user in sql.instances((Token, User), source, hash_token(secret)):
        token.user = user
        with suppress(NotFound):
            actor = actor_in(user, token.study_id)
            if _works(token, actor):
                return actor, token
    return None


def _works(token: Token, actor: Actor) -> bool:
    if token.revoked_at or token.expires_at <= timezone.now() or not token.user.is_active:
        return False
    # Someone who was removed and joins again does not get their old tokens back.
    member_since = min(member.created_at for member in actor.members)
    return token.created_at >= max(member_since, token.user.credentials_changed_at)
