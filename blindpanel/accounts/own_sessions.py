"""The pages on which a user sees where they are signed in, and ends any of it."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime

from django.contrib import auth
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from blindpanel.accounts import actions, gate
from blindpanel.accounts.confirming import confirmed
from blindpanel.digests import digest
from blindpanel.errors import NotFound
from blindpanel.models import User
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done, form_page, signed_in

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SignIn:
    session_key: str
    browser: str
    began: datetime
    seen: datetime

    @property
    def handle(self) -> str:
        """Names it in a page. The key itself would let a reader take the session over."""
        return digest("site", "sign-in", self.session_key.encode())[:16]


def sign_ins_of(user: User) -> list[SignIn]:
    """Those that still work, the last used first. No column names a session's user, so all are read."""
    owner, found = (str(user.pk), user.get_session_auth_hash()), []
    for session in Session.objects.filter(expire_date__gt=timezone.now()).iterator():
        data = session.get_decoded()
        if (data.get(auth.SESSION_KEY), data.get(auth.HASH_SESSION_KEY)) != owner:
            continue
        if gate.BEGAN in data and not gate.has_timed_out(data[gate.BEGAN], data[gate.SEEN]):
            began, seen = datetime.fromtimestamp(data[gate.BEGAN], UTC), datetime.fromtimestamp(data[gate.SEEN], UTC)
            found.append(SignIn(session.session_key, data.get(gate.BROWSER, gate.UNKNOWN_BROWSER), began, seen))
    return sorted(found, key=lambda each: each.seen, reverse=True)


@require_safe
def sign_ins(request: HttpRequest) -> HttpResponse:
    return render(request, "account/sign_ins.html", {"sign_ins": sign_ins_of(signed_in(request))})


@confirmed
def end_one(request: HttpRequest, handle: str) -> HttpResponse:
    user = signed_in(request)
    chosen = next((each for each in sign_ins_of(user) if each.handle == handle), None)
    if chosen is None:
        raise NotFound("That sign-in has already ended.")

    def submit() -> HttpResponse:
        Session.objects.filter(session_key=chosen.session_key).delete()
        log.info("sign-in ended: user=%d", user.pk)
        return done(request, "That sign-in has ended.", "sign-ins")

    title = f"End the sign-in in {chosen.browser}"
    lead = "Whoever is at that browser must sign in again. If it was not you, also change how you sign in."
    return form_page(request, ConfirmForm, submit, title=title, lead=lead, button="End it", back=reverse("sign-ins"))


@confirmed
def end_others(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)

    def submit() -> HttpResponse:
        actions.end_other_sessions(user)
        auth.update_session_auth_hash(request, user)
        return done(request, "Your other sign-ins and your API tokens have ended.", "sign-ins")

    title, lead = "End all your other sign-ins", "You stay signed in here. Any API tokens of yours end too."
    return form_page(request, ConfirmForm, submit, title=title, lead=lead, button="End them", back=reverse("sign-ins"))
