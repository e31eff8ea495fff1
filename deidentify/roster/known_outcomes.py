"""Confirmed outcomes, which a custodian can add to a study long after its rounds have closed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from blindpanel import audit
from blindpanel.digests import digest
from blindpanel.errors import Question
from blindpanel.models import Study
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.models import Keyring
from deidentify.roster.directory import CODE_TYPE
from deidentify.storage import store
from deidentify.storage.columns import COLUMNS, count_values, get_column, put_column
from deidentify.storage.work import at_commit, working

UNLISTED = {"negative": "Nothing was confirmed against them: count them as 0", "unknown": "Unknown: leave them out"}
FOUND = {
    "independently": "Without these tools: by a tip, an audit, the police or the like",
    "through_tools": "Some or all by looking into people whom one of these tools picked",
}
_HOW_FOUND = "outcomes-found"


def check_unlisted(values: NDArray[np.float64], unlisted: str | None) -> None:
    if (count := int(np.isnan(values).sum())) and not unlisted:
        message = f"The file gives no outcome for {count:,} of the people. What does that mean?"
        raise Question(message, option="unlisted", choices=list(UNLISTED))


def load_outcomes(
    actor: Actor, codes: Sequence[str], values: NDArray[np.float64], *, unlisted: str | None, found: str | None = None
) -> None:
    """Replace the study's outcomes. Each value is 1, 0, or NaN for a person whom the file does not list."""
    with working(actor, Can.HOLD_KEY):
        check_unlisted(values, unlisted)
        known = put_column(actor.study, "outcomes", codes, np.nan_to_num(values) if unlisted == "negative" else values)
        at_commit(Keyring.objects.filter(study=actor.study).update, people_with_outcomes=known)
        store.put_json(actor.study, _HOW_FOUND, {"found": found})
        at_commit(audit.record, actor, "outcomes.loaded", people=known, found=found or "not_stated")


def found_independently(study: Study) -> bool | None:
    """Whether the confirmed cases were found without the tools. None if nobody said."""
    found = (store.get_json(study, _HOW_FOUND) or {}).get("found")
    return found == "independently" if found else None


def recount(study: Study) -> None:
    at_commit(Keyring.objects.filter(study=study).update, people_with_outcomes=count_values(study, "outcomes"))


def has_outcomes(study: Study) -> bool:
    return store.has(study, COLUMNS + "outcomes")


def outcomes_digest(study: Study) -> str:
    """Changes whenever the outcomes do."""
    return digest(study.pk, "outcomes", store.get(study, COLUMNS + "outcomes"))


def outcomes_of(study: Study, codes: Sequence[str]) -> NDArray[np.float64]:
    """1, 0, or NaN where the outcome is unknown."""
    return get_column(study, "outcomes", np.array(codes, dtype=CODE_TYPE))
