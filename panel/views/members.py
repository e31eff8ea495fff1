"""Who is in a study, and inviting and removing them."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from blindpanel.accounts.links import link_address
from blindpanel.errors import WrongState
from blindpanel.models import Member
from blindpanel.ops.environment import LOOPBACK
from blindpanel.studies import membership
from blindpanel.studies.access import Actor, acting, require_unshredded
from blindpanel.studies.roles import Can, Role
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done, form_page, study_view
from deidentify.keys.custody import key_holders
from panel.models import Round
from panel.studies.members import invite_member, remove_member
from panel.views.forms import InviteForm, LinksForm

AFTER_REMOVAL: dict[str, str] = {
    Role.CUSTODIAN: "They can no longer open the names, even from a backup of the database.",
    Role.RATER: "Their answers stand, and they leave any open round. To hand their cases on, replace them there first.",
}


def _members_page(actor: Actor) -> str:
    return reverse("members", args=[actor.study.pk])


@require_safe
@study_view(Can.SEE_MEMBERS)
def members(request: HttpRequest, actor: Actor) -> HttpResponse:
    awaited = membership.awaited_raters(actor.study)
    context = {
        "members": actor.study.members.select_related("user__reset_link"),
        "invitations": membership.open_invitations(actor.study).exclude(email__in=awaited.values("held_for_email")),
    }
    return render(request, "panel/members.html", context)


@study_view(Can.MANAGE)
def invite(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_unshredded(actor.study)

    def submit(*, tool: str, **fields: Any) -> HttpResponse:
        token = invite_member(actor, tool=tool if fields["role"] == Role.ANALYST else "", **fields)
        context = {
            "title": "Send this link",
            "lead": f"Give it to {fields['email']} yourself. It works once, within {membership.INVITATION_DAYS} days. "
            "It replaces any earlier link to them for this role.",
            "secret": request.build_absolute_uri(link_address("invitation", token)),
            "name": f"Invitation for {fields['email']}",
            "back": _members_page(actor),
        }
        return render(request, "blindpanel/secret.html", context)

    form = partial(InviteForm, tools=list(actor.study.tools.values_list("name", flat=True)))
    page: dict[str, Any] = {"title": "Invite a member", "button": "Make the link", "back": _members_page(actor)}
    return form_page(request, form, submit, template="panel/invite.html", **page)


@study_view(Can.MANAGE)
def rater_links(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_unshredded(actor.study)
    awaited = list(membership.awaited_raters(actor.study))
    if not awaited:
        raise WrongState("No rater is waiting for a link. To add one, invite them under Members.")

    def submit(raters: list[int]) -> HttpResponse:
        return links_page(request, actor, [rater for rater in awaited if rater.pk in raters])

    return form_page(
        request,
        partial(LinksForm, raters=awaited),
        submit,
        title="Make the raters' links",
        lead="These raters have not joined yet. A new link takes the place of any that they were sent before.",
        button="Make the links",
        initial={"raters": [rater.pk for rater in membership.raters_without_link(actor.study)]},
        back=_members_page(actor),
    )


def links_page(request: HttpRequest, actor: Actor, raters: list[Member], opened: Round | None = None) -> HttpResponse:
    """Invite raters whose places are held, and show the links."""
    links = []
    with acting(actor, Can.MANAGE):
        for rater in raters:
            token = invite_member(actor, email=rater.email, role=Role.RATER, discipline=rater.discipline)
            links.append((rater, request.build_absolute_uri(link_address("invitation", token))))
    context = {
        "links": links,
        "all_links": "\r\n".join(f"{rater.name} <{rater.email}>: {link}" for rater, link in links),
        "days": membership.INVITATION_DAYS,
        "opened": opened,
        "only_here": urlsplit(request.build_absolute_uri()).hostname in LOOPBACK,
    }
    return render(request, "panel/rater_links.html", context)


@require_POST
@study_view(Can.MANAGE)
def withdraw(request: HttpRequest, actor: Actor, invitation_id: int) -> HttpResponse:
    membership.withdraw_invitation(actor, invitation_id)
    return done(request, "The link no longer works.", _members_page(actor))


@study_view(Can.MANAGE)
def become_custodian(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_unshredded(actor.study)

    def submit() -> HttpResponse:
        membership.become_custodian(actor)
        return done(request, "You are now custodian as well.", actor.study)

    lead = (
        "This lets a small team run a pilot. One person can then learn both whom the tool picked and what the raters "
        "said, so every report states that the roles were combined."
    )
    title = "Become custodian as well"
    return form_page(request, ConfirmForm, submit, title=title, lead=lead, button=title, back=_members_page(actor))


@study_view(Can.MANAGE)
def remove(request: HttpRequest, actor: Actor, member_id: int) -> HttpResponse:
    member = membership.find_member(actor.study, member_id)

    def submit() -> HttpResponse:
        remove_member(actor, member_id)
        return done(request, "The member is removed.", "home" if member.user == actor.user else _members_page(actor))

    after = AFTER_REMOVAL.get(member.role, "")
    if list(key_holders(actor.study)) == [member]:
        after += " Nobody else holds it, so only the recovery code could open the names again."
    return form_page(
        request,
        ConfirmForm,
        submit,
        title=f"Remove {member.name} as {member.role}",
        lead=f"{after} The role stays on record, so it still limits which roles they can take later.",
        button="Remove",
        back=_members_page(actor),
        danger=True,
    )
