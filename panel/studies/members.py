"""Inviting and removing a member, where tools, keys and rounds come into it."""

from typing import Any

from blindpanel.errors import BadInput
from blindpanel.studies.access import Actor, acting
from blindpanel.studies.locking import alone, tidying
from blindpanel.studies.membership import end_membership, invite
from blindpanel.studies.roles import Can, Role
from deidentify.keys.custody import revoke_custodian
from panel.models import State
from panel.rating import seating, seats


def invite_member(actor: Actor, *, tool: str = "", **post: Any) -> str:
    """A misspelt tool would leave the analyst waiting for one of that name."""
    with acting(actor, Can.MANAGE):
        if tool and not actor.study.tools.filter(name=tool).exists():
            raise BadInput("This study has no tool with that name. Add the tool first.")
        return invite(actor, tool=tool, **post)


def remove_member(actor: Actor, member_id: int) -> None:
    """A custodian loses the identity key, and the data key is rotated. A rater's answers stand."""
    actor.require(Can.MANAGE)
    with alone(actor.study):
        with acting(actor, Can.MANAGE, even_if_shredded=True):
            member = end_membership(actor, member_id)
            if actor.study.shredded_at:
                return
            if member.role == Role.CUSTODIAN:
                revoke_custodian(actor, member)
            taken = list(member.seats.filter(round__state=State.OPEN, released_at=None))
            for seat in taken:
                seat.round.study = actor.study
                seats.release(actor, seat)
        with tidying():
            for seat in taken:
                seating.sweep(seat.round)
