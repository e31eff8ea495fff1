"""A request that would act twice if it were sent twice gets its first answer again."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.utils import timezone

from blindpanel import audit, repeats
from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.locking import tidying
from restapi.guards import Caller
from restapi.models import Reply

HEADER = "Idempotency-Key"
WITH_A_KEY = timedelta(hours=24)
# It also frees the key of a request that a crash cut short.
WITHOUT_A_KEY = timedelta(minutes=10)


def once(caller: Caller, key: str, path: str, given: dict[str, Any], act: Callable[[], Any]) -> tuple[Any, bool]:
    """What `act` answers, and whether that is an earlier request's answer.

    Without a key, the same request is a repeat as long as nothing but rating has happened in the study since.
    """
    study = caller.actor.study
    sender = repeats.Sender(caller.secret, study.pk)
    request = sender.digest("request", _spelt(path, given))
    name = sender.digest("key", key) if key else request
    while True:
        reply, is_first = repeats.claim(Reply, token=caller.token, key=name, request=request, lasting=WITHOUT_A_KEY)
        if is_first:
            break
        if reply.request != request:
            raise BadInput(f"This {HEADER} was used for another request. Give each request its own.")
        if not reply.sealed:
            raise WrongState("The same request is still under way. Send it again later to get its answer.")
        if key or not study.audit_trail.filter(number__gt=reply.entry).exclude(action="rating.saved").exists():
            return json.loads(sender.open(name, reply)), True
        repeats.release(reply)
    try:
        answer = act()
    except Exception:
        repeats.release(reply)
        raise
    with tidying():
        reply.sealed, reply.entry = sender.seal(name, json.dumps(answer).encode()), audit.head(study)[0]
        reply.expires_at = timezone.now() + (WITH_A_KEY if key else WITHOUT_A_KEY)
        reply.save()
    return answer, False


def _spelt(path: str, given: dict[str, Any]) -> str:
    """Without the passphrase, which a quick digest would open to guessing."""
    values = {
        name: hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else value
        for name, value in given.items()
        if name != "passphrase"
    }
    return ascii((path, values))
