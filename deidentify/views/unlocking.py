"""How a page gets the identity key. It asks for the passphrase only when the key is locked, and loses nothing."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from blindpanel.errors import BadInput, Problem, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import tidying
from blindpanel.studies.roles import Can
from blindpanel.web import stash
from blindpanel.web.pages import done, study_view
from deidentify.keys import custody, unlocked
from deidentify.keys.identity import IdentityKey
from deidentify.views.forms import PassphraseForm

# A hidden field for each file that waits: its field's name, its ticket and its own name.
HELD_FILE = "held_file"
FILES_WAIT = timedelta(hours=1)
NOT_CARRIED = {"passphrase", "csrfmiddlewaretoken", "form_author"}
LOCKED = 423


class Locked(Exception):
    """The passphrase is needed. It is no `Problem`, so that no form takes it for a refusal."""

    def __init__(self, actor: Actor, *, afresh: bool = False, problem: Problem | None = None) -> None:
        self.actor, self.afresh, self.problem = actor, afresh, problem


def key_for(request: HttpRequest, actor: Actor, *, to: str, afresh: bool = False) -> IdentityKey:
    """The identity key. `to` names the operation in the audit trail, and `afresh` asks even if the key is unlocked.

    When the passphrase is needed, the view ends here and runs again once it is given. So call this before changing
    anything or closing an uploaded file, and outside any transaction.
    """
    custody.require_holder(actor)
    if passphrase := request.POST.get("passphrase"):
        try:
            key = custody.unlock(actor, passphrase, to=to)
        except (BadInput, WrongState) as problem:
            raise Locked(actor, afresh=afresh, problem=problem) from None
        _keep_open(request, actor, key)
        return key
    if not afresh and (opened := unlocked.use(actor, _ticket(request, actor), session=_session(request), to=to)):
        return opened
    raise Locked(actor, afresh=afresh)


def stay_unlocked(request: HttpRequest, actor: Actor, new_passphrase: str) -> None:
    """This only saves typing it again, so a failure must not cost the page that shows the recovery code."""
    with tidying():
        _keep_open(request, actor, custody.unlock(actor, new_passphrase, to="unlock"))


def _keep_open(request: HttpRequest, actor: Actor, key: IdentityKey) -> None:
    ticket = unlocked.keep_open(actor, key, session=_session(request))
    request.COOKIES[_cookie(actor)] = ticket
    request.new_key_cookie = _cookie(actor)  # type: ignore[attr-defined]


@study_view(Can.HOLD_KEY)
def unlock(request: HttpRequest, actor: Actor) -> HttpResponse:
    key_for(request, actor, to="unlock", afresh=True)
    onward = request.GET.get("next", "")
    if onward.startswith("/") and url_has_allowed_host_and_scheme(onward, allowed_hosts=None):
        return redirect(onward)
    return redirect("keys", actor.study.pk)


@require_POST
@study_view(Can.HOLD_KEY)
def lock(request: HttpRequest, actor: Actor) -> HttpResponse:
    unlocked.lock(actor)
    response = done(request, "The names are locked. Your passphrase opens them again.", actor.study)
    response.delete_cookie(_cookie(actor))
    return response


def unlocked_context(request: HttpRequest) -> dict[str, Any]:
    """A context processor, for the Lock button on every page of a study."""

    def unlocked_until() -> datetime | None:
        actor = getattr(request, "actor", None)
        if actor and actor.can(Can.HOLD_KEY) and (ticket := _ticket(request, actor)):
            # The page may be the very one that says that the data key is missing.
            with suppress(Problem):
                return unlocked.open_until(actor, ticket, session=_session(request))
        return None

    return {"unlocked_until": unlocked_until}


class Unlocking(MiddlewareMixin):
    """Asks for the passphrase on a view's behalf, and hands the view what was first sent to it."""

    def process_request(self, request: HttpRequest) -> None:
        if any(name.startswith(settings.KEY_COOKIE_PREFIX) for name in request.COOKIES):
            request.key_user = request.user.pk  # type: ignore[attr-defined]

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        # The API reads its own body.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        request.held_files = tickets = []  # type: ignore[attr-defined]
        for held in request.POST.getlist(HELD_FILE):
            field, _, rest = held.partition(" ")
            ticket, _, name = rest.partition(" ")
            # The form itself then asks for a file that has expired.
            with suppress(BadInput):
                data = stash.fetch(ticket, study=None, purpose=_purpose(request))
                request.FILES.appendlist(field, SimpleUploadedFile(name or "file", data))
                tickets.append(ticket)
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return _ask(request, exception) if isinstance(exception, Locked) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        with tidying():
            for ticket in getattr(request, "held_files", []):
                stash.discard(ticket)
        if name := getattr(request, "new_key_cookie", None):
            # With no lifetime, a browser forgets it on closing.
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(name, request.COOKIES[name], secure=secure, httponly=True, samesite="Strict")
        if hasattr(request, "key_user") and not request.user.is_authenticated:
            if request.key_user:
                unlocked.lock_all(request.key_user)
            for name in request.COOKIES:
                if name.startswith(settings.KEY_COOKIE_PREFIX):
                    response.delete_cookie(name)
        return response


def _ask(request: HttpRequest, locked: Locked) -> HttpResponse:
    form = PassphraseForm()
    form.fields["passphrase"].widget.attrs["autofocus"] = True
    context: dict[str, Any] = {"form": form, "locked": locked, "minutes": unlocked.MINUTES}
    own_page = reverse("unlock-key", args=[locked.actor.study.pk])
    if request.method != "POST":
        if request.path != own_page:
            context["action"] = reverse(
                "unlock-key", args=[locked.actor.study.pk], query={"next": request.get_full_path()}
            )
        return render(request, "deidentify/unlock.html", context)
    context |= {"carried": _carried(request), "waits": request.path != own_page}
    return render(
        request, "deidentify/unlock.html", context, status=locked.problem.status if locked.problem else LOCKED
    )


def _carried(request: HttpRequest) -> list[tuple[str, str]]:
    """What was typed waits in the page, and files in the stash."""
    carried = []
    for name, values in request.POST.lists():
        if name not in NOT_CARRIED:
            carried += [(name, value) for value in values]
    if HELD_FILE in request.POST:
        # They go on waiting under the same tickets.
        request.held_files = []  # type: ignore[attr-defined]
        return carried
    for name in request.FILES:
        for file in request.FILES.getlist(name):
            file.seek(0)
            ticket = stash.put(file.read(), study=None, purpose=_purpose(request), lasting=FILES_WAIT)
            carried.append((HELD_FILE, f"{name} {ticket} {file.name}"))
    return carried


def _purpose(request: HttpRequest) -> str:
    return f"held-file/{request.user.pk}{request.path}"


def _cookie(actor: Actor) -> str:
    return settings.KEY_COOKIE_PREFIX + actor.study.pk.hex


def _ticket(request: HttpRequest, actor: Actor) -> str:
    return request.COOKIES.get(_cookie(actor), "")


def _session(request: HttpRequest) -> str:
    return str(request.session.session_key)
