"""A user within one study, and the transaction in which they change it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from uuid import UUID

from blindpanel import sql
from blindpanel.errors import Forbidden, NotFound, WrongState
from blindpanel.models import Member, Study, User
from blindpanel.studies.locking import alone, locked, require_no_long_work
from blindpanel.studies.roles import RIGHTS, Can

# These rate, make tokens, and note downloads in the audit trail.
_BESIDE_WORK = {Can.RATE, Can.ENTER, Can.SEE_RESULTS, Can.SEE_REPORT}


@dataclass
class Actor:
    user: User
    study: Study
    # One, or two for an admin who is also custodian.
    members: list[Member]

    def can(self, right: Can) -> bool:
        return any(right in RIGHTS[member.role] for member in self.members)

    def require(self, right: Can) -> Member:
        """The membership that gives this right."""
        for member in self.members:
            if right in RIGHTS[member.role]:
                return member
        raise Forbidden("Your role in this study does not allow this.")

    @property
    def may(self) -> dict[str, bool]:
        """For templates: `actor.may.manage`."""
        return {right.name.lower(): self.can(right) for right in Can}

    @property
    def only_tool(self) -> str:
        """The one tool that this analyst is limited to; empty for everyone else. See `panel.visibility`."""
        return self.members[0].tool


def actor_in(user: User, study_id: UUID | str) -> Actor:
    """An outsider is not told whether the study exists."""
    source = """
        FROM blindpanel_member member JOIN blindpanel_study study ON study.id = member.study_id
        WHERE member.user_id = %s AND study.id = %s AND member.removed_at IS NULL ORDER BY member.id
    """
    members = []
    # Both databases read a UUID from its 32 digits.
    for member, study in sql.instances((Member, Study), source, user.pk, UUID(str(study_id)).hex):
        member.study = study
        members.append(member)
    if not members:
        raise NotFound("There is no such study.")
    return Actor(user, members[0].study, members)


@contextmanager
def acting(actor: Actor, right: Can, *, even_if_shredded: bool = False, beside_work: bool = False) -> Iterator[Member]:
    """The transaction of a short action: lock the study, then check the role as it stands now.

    It first waits for any long work in the study, unless it changes nothing that such work relies on.
    """
    member = actor.require(right)
    require_no_long_work()
    with nullcontext() if beside_work or right in _BESIDE_WORK else alone(actor.study), locked(actor.study):
        require_current(member)
        if not even_if_shredded:
            require_unshredded(actor.study)
        yield member


def require_current(member: Member) -> None:
    if not sql.value("SELECT 1 FROM blindpanel_member WHERE id = %s AND removed_at IS NULL", member.pk):
        raise Forbidden("You no longer hold this role.")


def require_unshredded(study: Study) -> None:
    if study.shredded_at:
        raise WrongState("This study has been shredded. Only its audit trail remains.")
