"""Checking a password or a code, with a bound on guessing that gives a stranger no way to lock anyone out.

After five wrong passwords, an account's password is checked only together with a code, and the answer does not say
which was wrong. The owner still gets in, and a guesser learns nothing more. Wrong codes have a limit of their own,
which only someone who has the password can use up.
"""

import logging
import re

from django.contrib.auth.hashers import make_password
from django.http import HttpRequest

from blindpanel.accounts import app_codes, known_browser, spare_codes
from blindpanel.accounts.tries import Counter
from blindpanel.errors import BadInput
from blindpanel.models import User
from blindpanel.web.addresses import address_of

WRONG_PER_ADDRESS = 100
# How many new passphrases are compared with the password in 15 minutes.
COMPARISONS = 10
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
    user = User.objects.filter(email=email).first()
    if known_browser.is_known(request, user):
        counters = [Counter(f"known/{email}")]
    else:
        counters = [Counter(address_of(request), WRONG_PER_ADDRESS), Counter(f"password/{email}")]
    if not all(counter.take() for counter in counters):
        log.warning("password alone refused: user=%s", _id_of(user))
        raise CodeNeeded
    if not _is_password(user, password) or user is None:
        raise BadInput("The e-mail address or the password is wrong.")
    for counter in counters:
        counter.give_back()
    return user


def password_with_code(email: str, password: str, code: str) -> User:
    """A wrong password takes the same steps as a right one, and gets the same answer as a wrong code."""
    user = User.objects.filter(email=email).first()
    owner = user if _is_password(user, password) else None
    counter = _code_counter(owner)
    blocked = not counter.take() and owner is not None
    if blocked:
        log.warning("locked out: user=%s", _id_of(owner))
    # Even a wrong password spends the code. Else whoever had found one could guess with it for ever.
    if not _spend_code(None if blocked else user, code) or owner is None:
        raise BadInput(
            "The e-mail address, the password or the code is wrong. Try again with a new code. "
            "After five wrong codes, wait 15 minutes."
        )
    counter.give_back()
    return owner


def own_password(request: HttpRequest, user: User, password: str) -> None:
    """Counted for each sign-in, so that whoever has stolen one cannot stop the owner from ending it."""
    counter = Counter(f"session/{request.session.session_key}")
    if not counter.take():
        log.warning("locked out: user=%d", user.pk)
        raise BadInput(WAIT)
    if not _is_password(user, password):
        raise BadInput("That is not your current password.")
    counter.give_back()


def repeats_password(user: User, passphrase: str) -> bool:
    """Past the limit it says no, so that whoever has stolen a sign-in or a token cannot guess by asking."""
    return Counter(f"compared/{user.pk}", COMPARISONS).take() and user.check_password(passphrase)


def check_code(user: User, typed: str) -> None:
    counter = _code_counter(user)
    if not counter.take():
        log.warning("locked out: user=%d", user.pk)
        raise BadInput(WAIT)
    if not _spend_code(user, typed):
        raise BadInput(WRONG_CODE)
    counter.give_back()


def _code_counter(user: User | None) -> Counter:
    return Counter(f"code/{_id_of(user)}")


def _spend_code(user: User | None, typed: str) -> bool:
    """A code from the app, or a spare one. Either works once."""
    code = re.sub(r"[\s-]", "", typed)
    right = spare_codes.use(user, code) if len(code) == spare_codes.DIGITS else app_codes.use(user, code)
    if not right:
        log.info("code refused: user=%s", _id_of(user))
    return right


def _is_password(user: User | None, password: str) -> bool:
    if user is None:
        # An unknown address must take as long as a known one.
        make_password(password)
    elif user.check_password(password):
        return True
    log.info("password refused: user=%s", _id_of(user))
    return False


def _id_of(user: User | None) -> int | None:
    return user.pk if user else None
