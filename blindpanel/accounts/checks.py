"""Checking a password or a code, with a bound on guessing that gives a stranger no way to lock anyone out.

After five wrong passwords, an account's password is checked only together with a code, and the answer does not say
which was wrong. The owner still gets in, and a guesser learns nothing more. Wrong codes have a limit of their own,
which only someone who has the password can use up.
"""

import logging
import re

from allauth.mfa.models import Authenticator
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest

from blindpanel.accounts import spare_codes
from blindpanel.accounts.tries import Counter
from blindpanel.errors import BadInput
from blindpanel.models import User

WRONG_PER_ADDRESS = 100
# In a session: the e-mail address of the account whose reset link it has used.
REOPENED = "reopened"
WAIT = "Too many wrong tries. Wait 15 minutes, then try again."
WRONG_CODE = (
    "That code is wrong, out of date or already used. Give the app's next code while it is still shown, "
    "and check your device's clock."
)

log = logging.getLogger(__name__)


class CodeNeeded(BadInput):
    def __init__(self) -> None:
        super().__init__(
            "Too many wrong tries, by you or by someone else. Give your password together with a code, "
            "use a passkey, or wait 15 minutes."
        )


def password_at_sign_in(request: HttpRequest, email: str, password: str) -> User:
    if request.session.get(REOPENED) == email:
        # They have no code to give, so a stranger's tries must not count against them.
        counters = [Counter(f"reopened/{email}")]
    else:
        counters = [Counter(f"address/{request.META['REMOTE_ADDR']}", WRONG_PER_ADDRESS), Counter(f"password/{email}")]
    if not all(counter.take() for counter in counters):
        log.warning("password alone refused: user=%s", _id_of(email))
        raise CodeNeeded
    user = _owner(email, password)
    if user is None:
        raise BadInput("The e-mail address or the password is wrong.")
    for counter in counters:
        counter.give_back()
    return user


def password_with_code(email: str, password: str, code: str) -> User:
    """A wrong password takes the same steps as a right one, and gets the same answer as a wrong code."""
    user = _owner(email, password)
    try:
        check_code(user, code)
    except BadInput:
        user = None
    if user is None:
        raise BadInput(
            "The e-mail address, the password or the code is wrong. After five wrong codes, wait 15 minutes."
        )
    return user


def own_password(request: HttpRequest, user: User, password: str) -> None:
    """Counted for each sign-in, so that whoever has stolen one cannot stop the owner from ending it."""
    counter = Counter(f"session/{request.session.session_key}")
    if not counter.take():
        log.warning("locked out: user=%d", user.pk)
        raise BadInput(WAIT)
    if _owner(user.email, password) is None:
        raise BadInput("That is not your current password.")
    counter.give_back()


def check_code(user: User | None, typed: str) -> None:
    """A code from the app, or a spare one. Either works once."""
    code, user_id = re.sub(r"[\s-]", "", typed), user.pk if user else None
    spare = spare_codes.hash_of(user, code) if len(code) == spare_codes.DIGITS else ""
    counter = Counter(f"code/{user_id}")
    if not counter.take():
        log.warning("locked out: user=%s", user_id)
        raise BadInput(WAIT)
    if user is None or not (spare_codes.use(user, spare) if spare else _is_from_app(user, code)):
        log.info("code refused: user=%s", user_id)
        raise BadInput(WRONG_CODE)
    counter.give_back()


def _is_from_app(user: User, code: str) -> bool:
    app = Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).first()
    return bool(app and app.wrap().validate_code(code))


def _owner(email: str, password: str) -> User | None:
    user = User.objects.filter(email=email).first()
    if user is None:
        # An unknown address must take as long as a known one.
        make_password(password)
    elif user.check_password(password):
        return user
    log.info("password refused: user=%s", user.pk if user else None)
    return None


def _id_of(email: str) -> int | None:
    return User.objects.filter(email=email).values_list("pk", flat=True).first()
