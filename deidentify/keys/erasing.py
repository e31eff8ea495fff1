"""Deleting what a study's keys protect. The caller has checked that it may go."""

from django.db import transaction
from django.utils import timezone

from blindpanel.errors import Problem
from blindpanel.models import Study
from blindpanel.studies import batches
from blindpanel.studies.access import Actor
from deidentify import decoding
from deidentify.keys.datakey import finish_rotation, rotate
from deidentify.keys.identity import NAMED
from deidentify.models import Attempts, Keyring, Wrap
from deidentify.storage import store
from deidentify.storage.work import at_commit


class KeyStays(Problem):
    status = 503
    title = "The shredding is not finished"

    def __init__(self) -> None:
        super().__init__(
            "The study is closed to everyone, but its key could not be deleted, so backups of it can still be opened. "
            "Ask the site's operator to make the key folder writable. The site then deletes the key by itself."
        )


def erase_identities(actor: Actor) -> None:
    """Part of `working`. The rotation makes the wraps in an earlier database backup useless."""
    batches.delete(actor.study, actor.study.parcels.all())
    # A round's people less the population would give away the codes of raters who joined after it.
    for prefix in (NAMED, "raters", "population", "sources", "groupings", "objectors"):
        store.drop(actor.study, prefix)
    at_commit(_end_identities, actor)


def erase_study(study: Study) -> None:
    """In the study's lock. The key file goes after the commit, or else when the server next starts."""
    _delete_key(study)
    study.invitations.all().delete()
    study.shredded_at, study.key_id = timezone.now(), ""
    study.identities_destroyed_at = study.identities_destroyed_at or study.shredded_at
    study.save(update_fields=["shredded_at", "key_id", "identities_destroyed_at"])
    transaction.on_commit(lambda: _delete_key_file(study))


def _delete_key_file(study: Study) -> None:
    try:
        finish_rotation(study)
    except OSError:
        raise KeyStays from None


def _end_identities(actor: Actor) -> None:
    study = actor.study
    decoding.end_requests(actor)
    _delete_key(study)
    # An upload may have gone on meanwhile.
    study.parcels.all().delete()
    study.identities_destroyed_at = timezone.now()
    study.save(update_fields=["identities_destroyed_at"])
    rotate(actor)


def _delete_key(study: Study) -> None:
    Wrap.objects.filter(study=study).delete()
    Keyring.objects.filter(study=study).delete()
    Attempts.objects.filter(custodian__study=study).delete()
