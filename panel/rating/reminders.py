"""Deadlines and reminders. Both show on a rater's pages, and go by e-mail too where the site sends mail."""

from dataclasses import dataclass
from datetime import date, timedelta
from smtplib import SMTPException

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import DateField, F, Q, QuerySet
from django.db.models.functions import Cast
from django.template.loader import render_to_string
from django.utils import timezone

from blindpanel import audit
from blindpanel.errors import BadInput
from blindpanel.models import User
from blindpanel.studies.access import Actor, locked
from blindpanel.studies.roles import Can
from panel.models import Round, Seat, State
from panel.rating.seats import seats_with_work
from panel.rounds import lifecycle

NOTICE = timedelta(days=2)
FAILED = "round.reminder_failed"


@dataclass(frozen=True)
class Reminded:
    emails: int
    # Those whose e-mail the mail server did not take. They still see the reminder on their pages.
    not_reached: list[Seat]


def check_deadline(deadline: date | None) -> None:
    if deadline and deadline < timezone.localdate():
        raise BadInput("That day has passed. Choose today or a later day as the deadline.")


def set_deadline(actor: Actor, round: Round, *, deadline: date | None) -> None:
    """A deadline is a request to the raters. Only the admin closes a round."""
    with lifecycle.changing(actor, round, Can.MANAGE, State.DRAWN, State.OPEN):
        check_deadline(deadline)
        round.deadline = deadline
        round.save()
        lifecycle.record(actor, round, "round.deadline_set", deadline=deadline.isoformat() if deadline else None)


def remind(actor: Actor, round: Round) -> Reminded:
    """Remind the raters who have cases left."""
    with lifecycle.changing(actor, round, Can.MANAGE, State.OPEN):
        _note_reminder(round, actor.user)
    return _mail(round, actor.user)


def remind_before_deadlines() -> None:
    """One reminder as a deadline comes near, unless the admin has just sent one. The server calls this regularly."""
    for round in _due().select_related("study"):
        with locked(round.study):
            # Another server process may have been quicker.
            if not _due().filter(pk=round.pk).exists():
                continue
            _note_reminder(round, None)
        _mail(round, None)


def _due() -> QuerySet[Round]:
    near = Round.objects.filter(state=State.OPEN, deadline__lte=timezone.localdate() + NOTICE)
    return near.filter(Q(reminded_at=None) | Q(reminded_at__date__lt=Cast(F("deadline") - NOTICE, DateField())))


def not_reached(round: Round) -> list[Seat]:
    """Those whom the latest reminder did not reach by e-mail."""
    if not round.reminded_at:
        return []
    entries = audit.entries_of(round.study, ["round.reminded", FAILED]).filter(data__round=round.number)
    labels = set()
    for entry in entries.order_by("-number"):
        if entry.action != FAILED:
            break
        labels.add(entry.data["seat"])
    return [seat for seat in round.seats.select_related("member__user") if seat.label in labels]


def _note_reminder(round: Round, sender: User | None) -> None:
    """The caller holds the study's lock."""
    round.reminded_at = timezone.now()
    round.save(update_fields=["reminded_at"])
    audit.append(round.study, sender, "round.reminded", round=round.number)


def _mail(round: Round, sender: User | None) -> Reminded:
    if not settings.SENDS_MAIL:
        return Reminded(0, [])
    text = render_to_string("panel/reminder.txt", {"round": round, "link": settings.SITE_URL + round.url("queue")})
    # Someone who has not joined needs their own link, which only the admin can give.
    behind = [seat for seat in seats_with_work(round) if seat.member.user_id]
    failed = []
    for seat in behind:
        try:
            send_mail("Blind Panel: cases are waiting for you", text, None, [seat.member.email])
        except (SMTPException, OSError):
            failed.append(seat)
    if failed:
        with locked(round.study):
            audit.append_all(
                round.study, sender, FAILED, [{"round": round.number, "seat": seat.label} for seat in failed]
            )
    return Reminded(len(behind) - len(failed), failed)
