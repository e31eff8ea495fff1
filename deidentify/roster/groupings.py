"""Who is in which group, such as a department or an age band. It rests only under the identity key."""

from collections.abc import Mapping, Sequence

from blindpanel import audit
from blindpanel.models import Study
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.keys.identity import IdentityKey, put_named
from deidentify.roster import objectors
from deidentify.storage import store
from deidentify.storage.work import at_commit, working

# No figure is given for fewer people than this, and no count below that.
SMALLEST_GROUP, SMALLEST_CELL = 20, 5
GROUPINGS = "groupings"
# What the tables by group have shown so far, and of whom.
LEDGER = "groups-shown"

# By grouping, each person's group by code.
Groupings = dict[str, dict[str, str]]


def load_groupings(actor: Actor, codes: Sequence[str], columns: Mapping[str, Sequence[str]]) -> None:
    """Replace the study's groupings. A column has a cell for each code, which is empty if the group is not known."""
    with working(actor, Can.HOLD_KEY):
        loaded, objected = {}, objectors.codes(actor.study)
        for name, cells in columns.items():
            loaded[name] = {
                code: cell for code, cell in zip(codes, cells, strict=True) if cell and code not in objected
            }
        put_named(actor.study, GROUPINGS, loaded)
        store.put_json(actor.study, GROUPINGS, list(loaded))
        at_commit(audit.record, actor, "groupings.loaded", groupings=len(loaded))


def names(study: Study) -> list[str]:
    """Such as "department". Pages show them without the passphrase."""
    return store.get_json(study, GROUPINGS) or []


def groupings(key: IdentityKey) -> Groupings:
    return key.get_named(GROUPINGS) or {}


def erase(key: IdentityKey, code: str) -> None:
    if loaded := groupings(key):
        for by_code in loaded.values():
            by_code.pop(code, None)
        put_named(key.study, GROUPINGS, loaded)
    if ledger := key.get_named(LEDGER):
        # Their place stays, without the code: later tables must still allow for those that counted them.
        put_named(key.study, LEDGER, ledger | {"codes": ["" if each == code else each for each in ledger["codes"]]})
