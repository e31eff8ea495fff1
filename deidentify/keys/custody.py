"""The life of a study's keys. The identity key is stored only wrapped, and a passphrase is never kept."""

import base64
import math
import os
import re
import unicodedata
from datetime import timedelta

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from blindpanel import audit, crypto
from blindpanel.accounts.checks import repeats_password
from blindpanel.accounts.passwords import check_strength
from blindpanel.digests import context
from blindpanel.errors import BadInput, NotFound, WrongState
from blindpanel.models import Member, Study, User
from blindpanel.studies.access import Actor, acting, require_unshredded
from blindpanel.studies.membership import current_members
from blindpanel.studies.roles import Can, Role
from deidentify.keys.datakey import DataKey, rotate
from deidentify.keys.identity import IdentityKey, find_keyring, keyring
from deidentify.models import Attempts, Keyring, Wrap

MIN_PASSPHRASE = 15
MAX_ATTEMPTS = 5
LOCK_OUT = timedelta(minutes=15)
JOIN_CODE_LIFE = timedelta(days=3)
Secret = Wrap.Secret
# The audit entries at the start and the end of replacing the identity key.
SWITCHED, SEALED_AGAIN = "key.replaced", "key.sealed_again"


class _Wrapper:
    """A new secret to wrap the identity key under. Argon2id is slow, so make it before taking the study's lock."""

    def __init__(self, kind: str, secret: str) -> None:
        self.kind, self.salt = kind, os.urandom(16)
        self.key = _stretch(secret, self.salt)


class FirstSecrets:
    """The passphrase and the recovery code of a new identity key."""

    def __init__(self, user: User, passphrase: str) -> None:
        _check_new(user, passphrase)
        self.recovery_code, under_code = _new_code(Secret.RECOVERY_CODE)
        self.wrappers = [_Wrapper(Secret.PASSPHRASE, passphrase), under_code]


def create_key(actor: Actor, *, passphrase: str, secret: bytes | None = None) -> str:
    """Return the recovery code. Only a rehearsal, which must replay, passes its own `secret`."""
    actor.require(Can.HOLD_KEY)
    return create_key_under(actor, FirstSecrets(actor.user, passphrase), secret)


def create_key_under(actor: Actor, first: FirstSecrets, secret: bytes | None = None) -> str:
    """The quick part of `create_key`, for a caller who is in a transaction."""
    key = IdentityKey(actor.study, secret or crypto.new_key())
    with acting(actor, Can.HOLD_KEY) as custodian:
        require_no_key(actor.study)
        Keyring.objects.create(study=actor.study, public_key=key.public_key)
        for wrapper in first.wrappers:
            _wrap(key, custodian, wrapper)
        audit.record(actor, "key.created")
    return first.recovery_code


def unlock(actor: Actor, passphrase: str, *, to: str) -> IdentityKey:
    """The identity key, for this request only. `to` names the operation in the audit trail.

    Call it outside any transaction, so that a wrong try stays counted.
    """
    return _unwrap(actor, Secret.PASSPHRASE, passphrase, to)


def change_passphrase(actor: Actor, *, passphrase: str, new_passphrase: str) -> None:
    _check_new(actor.user, new_passphrase)
    key = unlock(actor, passphrase, to="change_passphrase")
    under_passphrase = _Wrapper(Secret.PASSPHRASE, new_passphrase)
    with acting(actor, Can.HOLD_KEY) as custodian:
        _wrap(key, custodian, under_passphrase)
        _retire_old_secret(actor, "key.passphrase_changed")


def issue_join_code(actor: Actor, *, passphrase: str, member_id: int) -> str:
    """A one-time code with which that custodian sets a passphrase of their own."""
    key = unlock(actor, passphrase, to="issue_join_code")
    code, under_code = _new_code(Secret.JOIN_CODE)
    with acting(actor, Can.HOLD_KEY):
        joiner = current_members(actor.study, Role.CUSTODIAN).filter(pk=member_id).first()
        if joiner is None:
            raise NotFound("There is no such custodian.")
        audit.record(actor, "key.join_code_issued", user=joiner.user_id)
        _wrap(key, joiner, under_code)
    return code


def join(actor: Actor, *, code: str, new_passphrase: str) -> None:
    _check_new(actor.user, new_passphrase)
    key = _unwrap(actor, Secret.JOIN_CODE, _plain_code(code), "join")
    under_passphrase = _Wrapper(Secret.PASSPHRASE, new_passphrase)
    with acting(actor, Can.HOLD_KEY) as custodian:
        Wrap.objects.filter(custodian=custodian, secret=Secret.JOIN_CODE).delete()
        _wrap(key, custodian, under_passphrase)
        _retire_old_secret(actor, "key.joined")


def recover(actor: Actor, *, code: str, new_passphrase: str) -> str:
    """The recovery code works once. Return the one that replaces it."""
    _check_new(actor.user, new_passphrase)
    key = _unwrap(actor, Secret.RECOVERY_CODE, _plain_code(code), "recover")
    under_passphrase = _Wrapper(Secret.PASSPHRASE, new_passphrase)
    new_code, under_code = _new_code(Secret.RECOVERY_CODE)
    with acting(actor, Can.HOLD_KEY) as custodian:
        _wrap(key, custodian, under_passphrase)
        _wrap(key, custodian, under_code)
        _retire_old_secret(actor, "key.recovered")
    return new_code


def replace_recovery_code(actor: Actor, *, passphrase: str) -> str:
    key = unlock(actor, passphrase, to="replace_recovery_code")
    code, under_code = _new_code(Secret.RECOVERY_CODE)
    with acting(actor, Can.HOLD_KEY) as custodian:
        _wrap(key, custodian, under_code)
        _retire_old_secret(actor, "key.recovery_code_replaced")
    return code


def switch_identity_key(actor: Actor, key: IdentityKey, secrets: FirstSecrets) -> IdentityKey:
    """The commit of `panel.studies.identity_rotation`. Every earlier passphrase, code and unlocked browser ends."""
    with acting(actor, Can.HOLD_KEY) as custodian:
        key.require_current()
        new = key.successor()
        Keyring.objects.filter(study=actor.study).update(public_key=new.public_key)
        Wrap.objects.filter(study=actor.study).delete()
        for wrapper in secrets.wrappers:
            _wrap(new, custodian, wrapper)
        audit.record(actor, SWITCHED)
    return new


def switch_is_unfinished(study: Study) -> bool:
    """Whether a crash has left something that an earlier identity key still opens."""
    steps = audit.entries_of(study, [SWITCHED, SEALED_AGAIN])
    return steps.values_list("action", flat=True).last() == SWITCHED


def rotate_data_key(actor: Actor) -> None:
    with acting(actor, Can.HOLD_KEY):
        rotate(actor)


def revoke_custodian(actor: Actor, custodian: Member) -> None:
    """The part of removing a custodian that concerns the keys. The caller holds the study's lock."""
    Wrap.objects.filter(custodian=custodian).exclude(secret=Secret.RECOVERY_CODE).delete()
    rotate(actor)


def key_holders(study: Study) -> QuerySet[Member]:
    wraps = Wrap.objects.filter(study=study, secret=Secret.PASSPHRASE)
    return current_members(study).filter(pk__in=wraps.values("custodian"))


def join_code_holders(study: Study) -> QuerySet[Member]:
    """The custodians whose join code still works."""
    wraps = Wrap.objects.filter(study=study, secret=Secret.JOIN_CODE, created_at__gt=timezone.now() - JOIN_CODE_LIFE)
    return current_members(study).filter(pk__in=wraps.values("custodian"))


def require_no_key(study: Study) -> None:
    require_unshredded(study)
    if find_keyring(study) or study.identities_destroyed_at:
        raise WrongState("A study has only one identity key, and this study's has been made.")


def require_holder(actor: Actor) -> None:
    """For a page to call before it asks for a passphrase."""
    custodian = actor.require(Can.HOLD_KEY)
    keyring(actor.study)
    if not _wraps(custodian, Secret.PASSPHRASE).exists():
        raise WrongState("You do not hold the identity key yet. Ask a custodian who does for a join code.")


def recovery_wrap(study: Study) -> Wrap | None:
    return Wrap.objects.filter(study=study, secret=Secret.RECOVERY_CODE).first()


def recovery_code_is_exposed(study: Study) -> bool:
    """Whether the custodian who was shown the recovery code has since been removed."""
    return Wrap.objects.filter(study=study, secret=Secret.RECOVERY_CODE, custodian__removed_at__isnull=False).exists()


def _retire_old_secret(actor: Actor, action: str) -> None:
    audit.record(actor, action)
    # An old database backup holds the old wrap, which the old secret would still open.
    rotate(actor)


def _check_new(user: User, passphrase: str) -> None:
    if len(passphrase) < MIN_PASSPHRASE:
        raise BadInput(f"A passphrase needs at least {MIN_PASSPHRASE} characters. Five random words do well.")
    check_strength(passphrase, user, called="passphrase")
    if repeats_password(user, passphrase):
        raise BadInput("The passphrase must differ from your sign-in password.")


def _stretch(secret: str, salt: bytes) -> bytes:
    # Keyboards spell an accented letter in more than one way.
    return crypto.stretch(unicodedata.normalize("NFKC", secret), salt)


def _wraps(custodian: Member, kind: str) -> QuerySet[Wrap]:
    wraps = Wrap.objects.filter(study=custodian.study_id, secret=kind)
    return wraps if kind == Secret.RECOVERY_CODE else wraps.filter(custodian=custodian)


def _wrap(key: IdentityKey, custodian: Member, wrapper: _Wrapper) -> None:
    key.require_current()  # Never bring back a key that was destroyed or replaced meanwhile.
    _wraps(custodian, wrapper.kind).delete()
    if wrapper.kind == Secret.PASSPHRASE:
        _wraps(custodian, Secret.BROWSER).delete()
    wrap = Wrap(secret=wrapper.kind, custodian=custodian, salt=wrapper.salt)
    wrapped = crypto.seal(wrapper.key, key.secret, context(key.study.pk, wrap.purpose))
    DataKey(key.study).seal(wrap, wrapped).save()


def _new_code(kind: str) -> tuple[str, _Wrapper]:
    """The code as it is shown, and its wrapper."""
    code = base64.b32encode(os.urandom(20)).decode()
    return "-".join(code[start : start + 4] for start in range(0, len(code), 4)), _Wrapper(kind, code)


def _plain_code(code: str) -> str:
    """A code as it was copied from paper: in any case and grouping, with 0, 1 and 8 for O, I and B."""
    return re.sub(r"[\s-]", "", code).upper().translate(str.maketrans("018", "OIB"))


def _unwrap(actor: Actor, kind: str, secret: str, operation: str) -> IdentityKey:
    name = Secret(kind).label.lower()
    # The try is counted before it is made, so that many at once gain nothing.
    with acting(actor, Can.HOLD_KEY, beside_work=True) as custodian:
        keyring(actor.study)
        wrap = _wraps(custodian, kind).first()
        if wrap is None or (kind == Secret.JOIN_CODE and wrap.created_at + JOIN_CODE_LIFE < timezone.now()):
            raise WrongState(f"You have no {name} for this study. Ask a custodian who holds the key for a join code.")
        # A code has 160 random bits, so it needs no limit, and stays the way back in after a lock-out.
        if kind == Secret.PASSPHRASE:
            _count_attempt(custodian)
        wrapped = DataKey(actor.study).open(wrap)
    try:
        opened = crypto.unseal(_stretch(secret, bytes(wrap.salt)), wrapped, context(actor.study.pk, wrap.purpose))
    except crypto.WrongKey:
        with acting(actor, Can.HOLD_KEY, beside_work=True):
            audit.record(actor, "key.refused", to=operation)
        raise BadInput(f"That is not the {name}. Nothing was changed.") from None
    with acting(actor, Can.HOLD_KEY, beside_work=True):
        Attempts.objects.filter(custodian=custodian).delete()
        audit.record(actor, "key.used", to=operation)
    return IdentityKey(actor.study, opened)


def _count_attempt(custodian: Member) -> None:
    attempts, _ = Attempts.objects.get_or_create(custodian=custodian)
    if attempts.count >= MAX_ATTEMPTS:
        minutes = math.ceil((attempts.last_at + LOCK_OUT - timezone.now()) / timedelta(minutes=1))
        if minutes > 0:
            raise WrongState(
                f"Too many wrong tries. Try again in {minutes} minute{pluralize(minutes)}, "
                "or set a new passphrase now with the study's recovery code."
            )
        attempts.count = 0
    attempts.count += 1
    attempts.save()
