"""The codes of the people who objected. Whatever stores data leaves them out, so this needs no passphrase."""

from blindpanel.errors import WrongState
from blindpanel.models import Study
from deidentify.storage import store

OBJECTORS = "objectors/codes"
# How many of them are on the latest roster.
LISTED = "objectors/listed"


def codes(study: Study) -> set[str]:
    return set(store.get_json(study, OBJECTORS) or [])


def require_none_but(study: Study, known: set[str]) -> None:
    """At the end of work that held no lock. The erasure for a newer objection could not reach what that work made."""
    if not codes(study) <= known:
        raise WrongState("An objection was recorded meanwhile, so nothing was changed. Please try again.")


def keep(study: Study, objectors: set[str]) -> None:
    store.put_json(study, OBJECTORS, sorted(objectors))


def listed(study: Study) -> int:
    return store.get_json(study, LISTED) or 0
