"""Deadlines and reminders. Both show on a rater's pages, and go by e-mail too where the site sends mail."""

from datetime import date
from smtplib import SMTPException

from django.conf import settings
from django.core.mail import send_mass_mail
from django.template.loader import render_to_string
from django.utils import timezone

from blindpanel.access import Actor
from blindpanel.errors import BadInput
from blindpanel.roles import Can
from panel import life
from panel.models import Round, State


def set_deadline(actor: Actor, round: Round, *, deadline: date | None) -> None:
    """A deadline is a request to the raters. Only the admin closes a round."""
    with life.changing(actor, round, Can.MANAGE, State.DRAWN, State.OPEN):
        round.deadline = deadline
        round.save()
        life.record(actor, round, "round.deadline_set", deadline=deadline.isoformat() if deadline else None)


def remind(actor: Actor, round: Round) -> int:
    """Remind the raters who have cases left, and return how many e-mails went out."""
    with life.changing(actor, round, Can.MANAGE, State.OPEN):
        round.reminded_at = timezone.now()
        round.save()
        behind = round.seats.filter(assignments__version=0, assignments__case__decided=False).distinct()
        addresses = [seat.member.user.email for seat in behind.select_related("member__user")]
        life.record(actor, round, "round.reminded")
    if not settings.SENDS_MAIL:
        return 0
    text = render_to_string("panel/reminder.txt", {"round": round, "link": settings.SITE_URL + round.url("queue")})
    try:
        return send_mass_mail(("Blind Panel: cases are waiting for you", text, None, [to]) for to in addresses)
    except (SMTPException, OSError):
        raise BadInput(
            "The reminder shows on the raters' pages, but the mail server did not take the e-mails."
        ) from None
