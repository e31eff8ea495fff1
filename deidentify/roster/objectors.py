"""The codes of the people who objected. Whatever stores data leaves them out, so this needs no passphrase."""

from blindpanel.models import Study
from deidentify.storage import store

OBJECTORS = "objectors/codes"
# How many of them are on the latest roster.
LISTED = "objectors/listed"


def codes(study: Study) -> set[str]:
    return set(store.get_json(study, OBJECTORS) or [])


def keep(study: Study, objectors: set[str]) -> None:
    store.put_json(study, OBJECTORS, sorted(objectors))


def listed(study: Study) -> int:
    return store.get_json(study, LISTED) or 0
