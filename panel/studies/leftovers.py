"""Clearing away what long work has left: the rows that its commit made needless, or all that it staged in vain."""

from contextlib import suppress

from blindpanel.locks import Busy
from blindpanel.models import Study
from blindpanel.studies import batches
from blindpanel.studies.locking import alone, tidying
from deidentify.keys.datakey import finish_rotation, read_keys, sealed_models
from deidentify.keys.identity import NAMED
from deidentify.material import catalogue
from deidentify.storage import store
from panel.models import Assignment, Case, Rating
from panel.rating import seating
from panel.rounds.lifecycle import UNDER_WAY


def sweep_all() -> None:
    """A study in which somebody is at work is left for the next time."""
    for study in Study.objects.all():
        with tidying(), suppress(Busy), alone(study, wait=False):
            sweep(study)
        with tidying():
            if len(read_keys(study)) > (0 if study.shredded_at else 1):
                finish_rotation(study)


def sweep(study: Study) -> None:
    """The caller is `alone`, unless the study is shredded."""
    study.refresh_from_db()
    if study.shredded_at:
        _delete_sealed(study)
        return
    store.sweep(study)
    catalogue.drop_abandoned(study)
    if study.identities_destroyed_at:
        # From a log that was being loaded at the time.
        store.drop_in_batches(study, NAMED)
    for round in study.rounds.filter(state__in=UNDER_WAY):
        seating.sweep(round)


def _delete_sealed(study: Study) -> None:
    batches.delete(study, Rating.objects.filter(study=study))
    for cases in batches.of_rows(Case.objects.filter(study=study)):
        batches.delete(study, Assignment.objects.filter(case__in=cases))
    for model in sealed_models():
        batches.delete(study, model._default_manager.filter(study=study))
    batches.delete(study, study.parcels.all())
