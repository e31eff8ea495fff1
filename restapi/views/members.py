"""Members and invitations."""

from typing import Any

from django.conf import settings
from rest_framework.serializers import BooleanField, CharField, ChoiceField, DateTimeField, IntegerField

from blindpanel.accounts.links import link_address
from blindpanel.studies import membership
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can, Discipline, Role
from panel.studies import members
from panel.views.forms import InviteForm
from restapi.endpoint import endpoint
from restapi.serializers import Fields, fields_of, gives, takes

POST: Fields = {
    "id": IntegerField(),
    "role": ChoiceField(Role.values),
    "discipline": ChoiceField(Discipline.values, allow_blank=True),
    "reserve": BooleanField(help_text="A rater who is left off a new panel, unless you name them."),
    "tool": CharField(help_text="The one tool that this analyst is limited to; else empty."),
    "created_at": DateTimeField(),
}
Member = gives(
    "Member",
    **POST,
    user=IntegerField(
        source="user_id", allow_null=True, help_text="The account, as the audit trail names it. Null until they join."
    ),
    name=CharField(),
    email=CharField(),
    removed_at=DateTimeField(allow_null=True),
)
Invitation = gives("Invitation", **POST, email=CharField(), expires_at=DateTimeField())
Offer = takes(
    "Invitation",
    **fields_of(InviteForm),
    tool=CharField(required=False, allow_blank=True, help_text="Limits an analyst to the tool with this name."),
)
Link = gives("Link", invitation=Invitation(), link=CharField(help_text="Shown only now. Hand it over yourself."))


@endpoint(Can.SEE_MEMBERS, lists=Member)
def list_members(actor: Actor) -> Any:
    """List the members, past ones included."""
    return actor.study.members.select_related("user")


@endpoint(Can.MANAGE)
def remove_member(actor: Actor, member_id: int) -> None:
    """Remove a member.

    A custodian loses the identity key. A rater's answers stand.
    """
    members.remove_member(actor, member_id)


@endpoint(Can.MANAGE)
def become_custodian(actor: Actor) -> None:
    """Become custodian as well.

    Every report then says that the roles were combined.
    """
    membership.become_custodian(actor)


@endpoint(Can.SEE_MEMBERS, lists=Invitation)
def list_invitations(actor: Actor) -> Any:
    """List the open invitations."""
    return membership.open_invitations(actor.study)


@endpoint(Can.MANAGE, takes=Offer, gives=Link, creates=True)
def invite(actor: Actor, **offer: str) -> Any:
    """Invite a member.

    They join by opening the link. It replaces any earlier one for the same address and role.
    """
    token = members.invite_member(actor, **offer)
    return {
        "invitation": membership.find_invitation(token),
        "link": settings.SITE_URL + link_address("invitation", token),
    }


@endpoint(Can.MANAGE)
def withdraw_invitation(actor: Actor, invitation_id: int) -> None:
    """Withdraw an invitation."""
    membership.withdraw_invitation(actor, invitation_id)
