"""How passwords are hashed, and which are refused."""

import re
from threading import Lock

from django.contrib.auth.hashers import Argon2PasswordHasher
from django.core.exceptions import ValidationError

from blindpanel.models import User

_one_at_a_time = Lock()


class Hasher(Argon2PasswordHasher):
    """Argon2id. A whole panel signing in at once takes the memory of one hash."""

    time_cost = 2
    # Above 32 MiB the C library hands the memory back, where it would otherwise keep it for each thread.
    memory_cost = 33 * 1024
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        with _one_at_a_time:
            return super().encode(password, salt)

    def verify(self, password: str, encoded: str) -> bool:
        with _one_at_a_time:
            return super().verify(password, encoded)


class ObviousPasswordValidator:
    """Refuse a password that is little but repeats, or the words that anyone would try on this site."""

    def validate(self, password: str, user: User | None = None) -> None:
        if len(set(re.sub(r"blind|panel|insider|password", "", password.lower()))) < 6:
            raise ValidationError(self.get_help_text(), code="password_too_obvious")

    def get_help_text(self) -> str:
        return "This password is too easy to guess. Use more varied characters, and not this site's name."
