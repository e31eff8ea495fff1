"""Replacing a study's identity key, for when someone may have taken it. No code, digest or receipt changes.

Afterwards the old key opens nothing that is stored, and makes no code that is given from then on. It still tells the
codes that it gave: results and bundles rest on those.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import F

from blindpanel import audit
from blindpanel.errors import BadInput
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.locking import alone, turn
from blindpanel.studies.roles import Can
from deidentify import decoding
from deidentify.keys import custody
from deidentify.keys.datakey import DataKey, rotate
from deidentify.keys.identity import NAMED, IdentityKey
from deidentify.material import catalogue
from deidentify.storage import store
from deidentify.storage.work import working
from panel.models import Rating, Round, seat_label
from panel.rating.comments import forget_copies
from panel.rating.ratings import comment_purpose, cover_comment

# How much is sealed again in memory before it is stored.
BYTES_AT_ONCE = 32 * 2**20
RATINGS_AT_ONCE = 500


def replace_identity_key(actor: Actor, *, passphrase: str, new_passphrase: str) -> str:
    """Return the new recovery code. Raters go on meanwhile.

    After a crash the new passphrase works, nothing is lost, and the page of keys asks for this to be done again.
    """
    actor.require(Can.HOLD_KEY)
    if new_passphrase == passphrase:
        raise BadInput("Choose a new passphrase. Whoever took the old key may know the present one.")
    secrets = custody.FirstSecrets(actor.user, new_passphrase)
    old = custody.unlock(actor, passphrase, to="replace_identity_key")
    with alone(actor.study):
        key = custody.switch_identity_key(actor, old, secrets)
        # A load that is under way holds the old key, so it can neither write more nor finish.
        catalogue.drop_sections(actor.study, catalogue.unlisted_sections(actor.study))
        _seal_documents_again(actor, key)
        decoding.seal_reasons_again(actor, key)
        for round in actor.study.rounds.all():
            _cover_comments(round, key)
        with acting(actor, Can.HOLD_KEY):
            audit.record(actor, custody.SEALED_AGAIN)
            # An earlier backup of the database holds all that the old key opens.
            rotate(actor)
    return secrets.recovery_code


def _seal_documents_again(actor: Actor, key: IdentityKey) -> None:
    names = store.names(actor.study, NAMED)
    while names:
        with working(actor, Can.HOLD_KEY):
            size = 0
            while names and size < BYTES_AT_ONCE:
                name = names.pop()
                if sealed := store.get(actor.study, name):
                    store.put(actor.study, name, key.seal_again(sealed, name))
                    size += len(sealed)


def _cover_comments(round: Round, key: IdentityKey) -> None:
    """In the order of saving, until none is left: a rater who changes an answer copies its comment to a new version."""
    ratings = Rating.objects.filter(assignment__seat__round=round).order_by("pk")
    named = ratings.annotate(seat=F("assignment__seat__number"), item=F("assignment__case__label"))
    last = 0
    while ids := list(ratings.filter(pk__gt=last).values_list("pk", flat=True)):
        last = ids[-1]
        for start in range(0, len(ids), RATINGS_AT_ONCE):
            _cover_batch(round, key, named.filter(pk__in=ids[start : start + RATINGS_AT_ONCE]))
    forget_copies(round)


def _cover_batch(round: Round, key: IdentityKey, ratings: Iterable[Any]) -> None:
    data_key, changed = DataKey(key.study), []
    for rating in ratings:
        content = data_key.open_json(rating)
        if sealed := bytes.fromhex(content["comment"]):
            purpose = comment_purpose(round, seat_label(rating.seat), rating.item)
            content["comment"] = cover_comment(key, sealed, purpose).hex()
            changed.append(data_key.seal_json(rating, content))
    if changed:
        with turn(key.study):
            Rating.objects.bulk_update(changed, ["sealed"])
