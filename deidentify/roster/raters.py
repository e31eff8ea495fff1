"""Finding the raters on the roster, so that nobody is drawn into a round that they judge."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from blindpanel import audit
from blindpanel.errors import BadInput
from blindpanel.models import Member, Study
from blindpanel.studies.access import Actor
from blindpanel.studies.membership import current_members
from blindpanel.studies.roles import Can, Role
from deidentify.intake import Matcher
from deidentify.keys.datakey import rotate
from deidentify.keys.identity import IdentityKey, put_named
from deidentify.roster import directory
from deidentify.roster.by_name import people_named
from deidentify.roster.directory import CHECKED_RATERS, rater_codes
from deidentify.storage import store
from deidentify.storage.columns import put_back, set_aside
from deidentify.storage.work import at_commit, working

_LATE = "raters/late"

# By member: the rater's personal ID, "" to look them up, or None if they are not on the roster.
GivenIds = Mapping[int, str | None]


class FoundBy(StrEnum):
    ID = "id"
    EARLIER = "earlier"
    EMAIL = "email"
    NAME = "name"


@dataclass(frozen=True, repr=False)
class Finding:
    """Whom on the roster a rater is taken to be. All but `member` are empty if nobody."""

    member: Member
    found_by: FoundBy | None = None
    code: str = ""
    personal_id: str = ""
    name: str = ""
    # How many people have the rater's name, where that is too many to tell.
    namesakes: int = 0


def rater_number(rater: Member) -> int:
    """What a rater's check is stored under: their account, or their place if it was held before they joined."""
    return -rater.pk if rater.held_for_email or not rater.user_id else rater.user_id


def unchecked_raters(study: Study) -> list[Member]:
    checked = store.get_json(study, CHECKED_RATERS) or []
    return [rater for rater in current_members(study, Role.RATER) if rater_number(rater) not in checked]


def find_raters(actor: Actor, key: IdentityKey, personal_ids: GivenIds | None = None) -> list[Finding]:
    """Each rater is found by the ID given, else as at the last check, else by e-mail, else by name. Nothing changes."""
    actor.require(Can.HOLD_KEY)
    people, earlier = directory.everyone(key), rater_codes(key)
    raters = list(current_members(actor.study, Role.RATER))
    if set(personal_ids or ()) - {rater.pk for rater in raters}:
        raise BadInput("A personal ID was given for someone who is not a rater of this study.")
    given = [(personal_ids or {}).get(rater.pk, "") for rater in raters]
    texts = [text or rater.email for rater, text in zip(raters, given, strict=True)]
    matches: list[int] = Matcher(people.roster).match(texts).tolist()
    unmatched = [rater.name if person < 0 else "" for rater, person in zip(raters, matches, strict=True)]
    named = people_named(people.roster, unmatched)

    def finding(rater: Member, found_by: FoundBy, person: int) -> Finding:
        return Finding(rater, found_by, people.codes[person], people.roster.ids[person], people.full_name(person))

    findings = []
    for number, (rater, text, person, namesakes) in enumerate(zip(raters, given, matches, named, strict=True), 1):
        if text is None:
            findings.append(Finding(rater))
        elif text and person < 0:
            raise BadInput(f"The ID given for rater {number} fits nobody on the roster, or more than one person.")
        elif text:
            findings.append(finding(rater, FoundBy.ID, person))
        elif rater_number(rater) in earlier:
            findings.append(finding(rater, FoundBy.EARLIER, people.index[earlier[rater_number(rater)]]))
        elif person >= 0:
            findings.append(finding(rater, FoundBy.EMAIL, person))
        elif len(namesakes) == 1:
            findings.append(finding(rater, FoundBy.NAME, namesakes[0]))
        else:
            findings.append(Finding(rater, namesakes=len(namesakes)))
    return findings


def check_raters(actor: Actor, key: IdentityKey, personal_ids: GivenIds | None = None) -> int:
    """Take the raters out of the population, and return how many are on the roster."""
    return leave_out(actor, key, find_raters(actor, key, personal_ids))


def leave_out(actor: Actor, key: IdentityKey, findings: list[Finding]) -> int:
    """Take these raters out of the population. Whoever was wrongly taken for one of them comes back."""
    for number, finding in enumerate(findings, 1):
        # They would otherwise stay in the draw, and might judge themselves.
        if finding.namesakes:
            raise BadInput(
                f"{finding.namesakes:,} people on the roster have the name of rater {number}. "
                "Give that rater's ID, or say that they are not on the roster."
            )
    found = {rater_number(finding.member): finding.code for finding in findings}
    with working(actor, Can.HOLD_KEY):
        before = rater_codes(key)
        changed = {user: code for user, code in found.items() if code != before.get(user, "")}
        if changed:
            _change(actor, key, before, changed)
        store.put_json(actor.study, CHECKED_RATERS, sorted({*before, *found}))
        on_roster = sum(map(bool, found.values()))
        at_commit(audit.record, actor, "roster.raters_checked", raters=len(found), on_roster=on_roster)
    return on_roster


def watch_for_late_raters(study: Study) -> None:
    """While a round is past freeze, a new rater may be in it. Seating them takes their code, without a passphrase."""
    store.put_json(study, _LATE, late_raters(study))


def late_raters(study: Study) -> dict[int, str]:
    return {int(user): code for user, code in (store.get_json(study, _LATE) or {}).items()}


def forget_late_raters(study: Study) -> None:
    store.drop(study, _LATE)


def _change(actor: Actor, key: IdentityKey, before: dict[int, str], changed: dict[int, str]) -> None:
    """A rater's account has a name, so a score left over from the population would be plainly theirs. It goes too."""
    listed, others = directory.latest_roster(key)
    after = _with_changes(before, changed)
    put_named(actor.study, "raters", after)
    directory.keep_population(key, listed, others)
    put_back(key, sorted(set(before.values()) - set(after.values())))
    set_aside(key, sorted(set(after.values()) - set(before.values())))
    if store.has(actor.study, _LATE):
        store.put_json(actor.study, _LATE, _with_changes(late_raters(actor.study), changed))
    # An old database backup still holds those scores.
    at_commit(rotate, actor)


def _with_changes(codes: dict[int, str], changed: dict[int, str]) -> dict[int, str]:
    return {user: code for user, code in (codes | changed).items() if code}
