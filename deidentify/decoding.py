"""Turning a result's codes back into people: an admin asks, another person approves, and they are shown once."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from blindpanel import audit, crypto
from blindpanel.digests import context
from blindpanel.errors import BadInput, Forbidden, NotFound, WrongState
from blindpanel.models import Member, Study
from blindpanel.studies.access import Actor, acting, require_unshredded
from blindpanel.studies.roles import Can
from blindpanel.web import stash
from deidentify.keys.datakey import DataKey
from deidentify.keys.identity import IdentityKey, seal_for_custodians
from deidentify.models import DecodeRequest
from deidentify.roster import directory, objectors

MAX_CODES = 25
MAX_REASON = 2000
REQUEST_DAYS = 14
NOT_NAMED = "Not named: this person objected"
APPROVAL_HOURS = 24
State = DecodeRequest.State


@dataclass(frozen=True, repr=False)
class Identity:
    code: str
    personal_id: str
    name: str


def file_request(actor: Actor, *, codes: Collection[str], reason: str) -> DecodeRequest:
    """The part of asking that does not concern rounds. The caller has checked that the codes are in a result."""
    with acting(actor, Can.REQUEST_DECODE) as admin:
        if not 1 <= len(codes) <= MAX_CODES:
            raise BadInput(f"A request names from 1 to {MAX_CODES} codes.")
        if not reason.strip() or len(reason) > MAX_REASON:
            raise BadInput(f"Say why these people must be known, in at most {MAX_REASON:,} characters.")
        request = DecodeRequest(
            number=requests_of(actor.study).count() + 1,
            people=len(codes),
            requester=admin,
            expires_at=timezone.now() + timedelta(days=REQUEST_DAYS),
        )
        sealed_reason = seal_for_custodians(actor.study, reason.strip().encode(), request.purpose)
        DataKey(actor.study).seal_json(request, {"codes": sorted(codes), "reason": sealed_reason.hex()}).save()
        _record(actor, request, "decode.requested")
    return request


def list_requests(actor: Actor) -> list[DecodeRequest]:
    if not actor.can(Can.HOLD_KEY):
        actor.require(Can.REQUEST_DECODE)
    require_unshredded(actor.study)
    return list(requests_of(actor.study))


def find_request(actor: Actor, number: int) -> DecodeRequest:
    for request in list_requests(actor):
        if request.number == number:
            return request
    raise NotFound("There is no such request.")


def codes_of(actor: Actor, number: int) -> list[str]:
    return _content(find_request(actor, number))["codes"]


def reason_of(actor: Actor, number: int, key: IdentityKey) -> str:
    actor.require(Can.HOLD_KEY)
    request = find_request(actor, number)
    return key.unseal(bytes.fromhex(_content(request)["reason"]), request.purpose).decode()


def may_decide(actor: Actor, request: DecodeRequest) -> bool:
    return actor.can(Can.HOLD_KEY) and not is_requester(actor, request) and request.standing == State.WAITING


def is_requester(actor: Actor, request: DecodeRequest) -> bool:
    return request.requester.user_id == actor.user.pk


def approve(actor: Actor, number: int, key: IdentityKey) -> str:
    """Return the ticket, which the approver hands to the requester. The server does not keep it."""
    actor.require(Can.HOLD_KEY)
    people, codes = directory.everyone(key), codes_of(actor, number)
    found = [(code, people.roster.ids[people.index[code]], people.full_name(people.index[code])) for code in codes]
    objected = objectors.codes(actor.study)
    found = [(person[0], "", NOT_NAMED) if person[0] in objected else person for person in found]
    lasting = timedelta(hours=APPROVAL_HOURS)
    with acting(actor, Can.HOLD_KEY) as custodian:
        request = _decided(actor, custodian, number, State.APPROVED)
        request.expires_at = timezone.now() + lasting
        # A second lock, whose key rests under the data key: after a rotation, a kept ticket opens no old backup.
        lock = crypto.new_key()
        locked = crypto.seal(lock, json.dumps(found).encode(), context(actor.study.pk, request.purpose))
        _save(actor, request, lock=lock.hex())
        _record(actor, request, "decode.approved")
        return stash.put(locked, study=actor.study, purpose=_parcel_purpose(request), lasting=lasting)


def decline(actor: Actor, number: int, key: IdentityKey) -> None:
    """Only someone who can read the reason decides, so this takes the key too."""
    reason_of(actor, number, key)
    with acting(actor, Can.HOLD_KEY) as custodian:
        request = _decided(actor, custodian, number, State.DECLINED)
        request.save()
        _record(actor, request, "decode.declined")


def withdraw(actor: Actor, number: int) -> None:
    with acting(actor, Can.REQUEST_DECODE):
        request = own_request(actor, number, State.WAITING, State.APPROVED)
        request.state = State.WITHDRAWN
        _save(actor, request, lock="")
        _record(actor, request, "decode.withdrawn")


def show(actor: Actor, number: int, *, ticket: str) -> list[Identity]:
    """The one showing. The study's lock lets only the first of several tries through."""
    ticket = "".join(ticket.split())
    with acting(actor, Can.REQUEST_DECODE):
        request = own_request(actor, number, State.APPROVED)
        try:
            locked = stash.fetch(ticket, study=actor.study, purpose=_parcel_purpose(request))
        except BadInput:
            raise BadInput("That is not this request's ticket. Check that you have all of it.") from None
        lock = bytes.fromhex(_content(request)["lock"])
        found = json.loads(crypto.unseal(lock, locked, context(actor.study.pk, request.purpose)))
        stash.discard(ticket)
        request.state, request.shown_at = State.SHOWN, timezone.now()
        _save(actor, request, lock="")
        _record(actor, request, "decode.shown")
    return [Identity(*person) for person in found]


def end_requests(actor: Actor) -> None:
    """The part of destroying the identities that concerns decoding. The caller holds the study's lock."""
    for request in requests_of(actor.study):
        request.expires_at = min(request.expires_at, timezone.now())
        _save(actor, request, reason="", lock="")


def seal_reasons_again(actor: Actor, key: IdentityKey) -> None:
    """The part of replacing the identity key that concerns decoding."""
    with acting(actor, Can.HOLD_KEY):
        for request in requests_of(actor.study):
            reason = bytes.fromhex(_content(request)["reason"])
            _save(actor, request, reason=key.seal_again(reason, request.purpose).hex())


def waiting_requests(study: Study) -> int:
    return sum(request.standing == State.WAITING for request in requests_of(study))


def approved_requests(study: Study) -> list[DecodeRequest]:
    """Those that have neither been shown nor lapsed."""
    return [request for request in requests_of(study) if request.standing == State.APPROVED]


def requests_of(study: Study) -> QuerySet[DecodeRequest]:
    return DecodeRequest.objects.filter(study=study).select_related("study", "requester__user", "decider__user")


def _decided(actor: Actor, custodian: Member, number: int, state: str) -> DecodeRequest:
    request = find_request(actor, number)
    if is_requester(actor, request):
        raise Forbidden("Nobody decides their own request. Another person who is a custodian must.")
    _require_standing(request, State.WAITING)
    request.state, request.decider, request.decided_at = state, custodian, timezone.now()
    return request


def own_request(actor: Actor, number: int, *states: str) -> DecodeRequest:
    request = find_request(actor, number)
    if not is_requester(actor, request):
        raise Forbidden("Only the person who made the request can do this.")
    _require_standing(request, *states)
    return request


def _require_standing(request: DecodeRequest, *states: str) -> None:
    if request.standing not in states:
        now = {State.WAITING.value: "is still waiting", State.EXPIRED.value: "has expired"}
        raise WrongState(f"{request} {now.get(request.standing, f'has already been {request.standing}')}.")


def _content(request: DecodeRequest) -> dict[str, Any]:
    return DataKey(request.study).open_json(request)


def _save(actor: Actor, request: DecodeRequest, **changes: str) -> None:
    DataKey(actor.study).seal_json(request, _content(request) | changes).save()


def _parcel_purpose(request: DecodeRequest) -> str:
    return f"{request.purpose}/{request.requester.user_id}"


def _record(actor: Actor, request: DecodeRequest, action: str) -> None:
    audit.record(actor, action, request=request.number, people=request.people)
