"""Before a site starts: every study must have its own data key."""

from blindpanel.models import Study
from blindpanel.ops.home import CannotStart, wrong_keys
from blindpanel.studies.access import locked
from deidentify.keys.datakey import DataKey, KeyMissing, finish_rotation, read_keys, sealed_models


def check_keys() -> None:
    """Also finishes a rotation or a shredding that was cut short."""
    for study in Study.objects.all():
        with locked(study):
            try:
                _check(study)
            except (KeyMissing, ValueError, KeyError, TypeError):
                raise lacks_key(study.pk) from None
        finish_rotation(study)


def lacks_key(study_id: object) -> CannotStart:
    return wrong_keys(f"does not hold the current data key of study {study_id}")


def _check(study: Study) -> None:
    if study.shredded_at or not study.key_id:
        return
    if study.key_id not in read_keys(study):
        raise KeyMissing(study)
    rows = (model._default_manager.filter(study=study).first() for model in sealed_models())
    if row := next(filter(None, rows), None):
        DataKey(study).open(row)
