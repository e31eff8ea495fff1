"""Removing a member, with all that follows from it."""

from blindpanel.access import Actor, acting
from blindpanel.roles import Can, Role
from blindpanel.studies import end_membership
from deidentify.keys import revoke_custodian
from panel import seats
from panel.models import State


def remove_member(actor: Actor, member_id: int) -> None:
    """A custodian loses the identity key, and the data key is rotated. A rater's answers stand."""
    with acting(actor, Can.MANAGE, even_if_shredded=True):
        member = end_membership(actor, member_id)
        if actor.study.shredded_at:
            return
        if member.role == Role.CUSTODIAN:
            revoke_custodian(actor, member)
        for seat in member.seats.filter(round__state=State.OPEN, released_at=None):
            seats.release(actor, seat)
