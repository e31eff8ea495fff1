"""Counting tries at a password or code, in the database so that every server process sees them."""

from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from blindpanel.accounts.models import Tries

WINDOW = timedelta(minutes=15)


class Counter:
    """A try is counted before it is checked, so that sending many at once gains nothing."""

    def __init__(self, name: str, limit: int = 5) -> None:
        self.key, self.limit = hidden_key(name), limit

    def take(self) -> bool:
        """Whether this try is within the limit."""
        now = timezone.now()
        with transaction.atomic():
            Tries.objects.filter(key=self.key, expires_at__lte=now).delete()
            row, _ = Tries.objects.select_for_update().get_or_create(
                key=self.key, defaults={"expires_at": now + WINDOW}
            )
            row.count += 1
            row.save(update_fields=["count"])
        return row.count <= self.limit

    def give_back(self) -> None:
        """The try was right. Earlier wrong ones still count."""
        Tries.objects.filter(key=self.key, count__gt=0).update(count=F("count") - 1)


def hidden_key(name: str, prefix: str = "", version: int = 1) -> str:
    """A name may hold an IP or e-mail address, so only a keyed hash is stored. The cache's keys are made here too."""
    return salted_hmac("blindpanel.counted", f"{prefix}:{version}:{name}", algorithm="sha256").hexdigest()


def sweep() -> None:
    """Django's cache deletes an expired row only when it is asked for again."""
    now = timezone.now()
    Tries.objects.filter(expires_at__lte=now).delete()
    table = settings.CACHES["default"]["LOCATION"]
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE expires < %s", [connection.ops.adapt_datetimefield_value(now)])
