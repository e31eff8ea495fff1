"""What is stored under a study's keys."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from blindpanel.models import Member, Study


class Sealed(models.Model):
    """A row with content under the study's data key. Rotating and shredding find every subclass."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    sealed = models.BinaryField()

    class Meta:
        abstract = True

    @property
    def purpose(self) -> str:
        """Names this very row, so that a ciphertext moved to another row does not open."""
        raise NotImplementedError


class Chunk(Sealed):
    """One part of a named column or document, such as the population's codes."""

    # With one index only, SQLite answers from it. A row's other columns lie behind its content.
    study = models.ForeignKey(Study, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=80)
    version = models.PositiveIntegerField(default=0)
    part = models.IntegerField()
    parts = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="chunk_stored_once", fields=["study", "name", "version", "part"])]

    @property
    def purpose(self) -> str:
        return f"{self.name}/{self.part}/{self.parts}"


class Keyring(models.Model):
    """The open facts about a study's identity key and what has been loaded under it."""

    study = models.OneToOneField(Study, models.PROTECT, related_name="+")
    # Anyone can seal to it; only the identity key opens the result.
    public_key = models.BinaryField()
    people = models.PositiveIntegerField(default=0)
    material_files = models.PositiveIntegerField(default=0)
    material_rows = models.PositiveIntegerField(default=0)
    people_with_outcomes = models.PositiveIntegerField(default=0)


class Wrap(Sealed):
    """The identity key, wrapped under one secret."""

    class Secret(models.TextChoices):
        PASSPHRASE = "passphrase"
        RECOVERY_CODE = "recovery_code"
        JOIN_CODE = "join_code"
        # The one-time key that a browser holds while the identity key is unlocked.
        BROWSER = "browser"

    secret = models.CharField(max_length=13, choices=Secret)
    # Whose passphrase it is, whom the join code is for, or who was shown the recovery code.
    custodian = models.ForeignKey(Member, models.PROTECT, related_name="+")
    salt = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_wrap_of_a_kind", fields=["custodian", "secret"]),
            models.UniqueConstraint(name="one_recovery_code", fields=["study"], condition=Q(secret="recovery_code")),
        ]

    @property
    def purpose(self) -> str:
        return f"wrap/{self.secret}/{self.custodian_id}"


class Attempts(models.Model):
    """A custodian's tries at their passphrase since their last right one."""

    custodian = models.OneToOneField(Member, models.PROTECT, related_name="+")
    count = models.PositiveIntegerField(default=0)
    last_at = models.DateTimeField(auto_now=True)


class DecodeRequest(Sealed):
    """An admin's request to learn who is behind some codes. The codes and the reason are in the sealed part."""

    class State(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"
        SHOWN = "shown"
        # Never stored: it is what a waiting or approved request becomes at `expires_at`.
        EXPIRED = "expired"

    number = models.PositiveIntegerField()
    state = models.CharField(max_length=9, choices=State, default=State.WAITING)
    people = models.PositiveIntegerField()
    requester = models.ForeignKey(Member, models.PROTECT, related_name="+")
    requested_at = models.DateTimeField(auto_now_add=True)
    decider = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField()
    shown_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(name="request_numbered_once", fields=["study", "number"]),
            models.CheckConstraint(
                name="decided_by_someone",
                condition=Q(state__in=["waiting", "withdrawn"]) | Q(decider__isnull=False, decided_at__isnull=False),
            ),
            models.CheckConstraint(
                name="shown_at_a_time",
                condition=Q(state="shown", shown_at__isnull=False) | (~Q(state="shown") & Q(shown_at=None)),
            ),
        ]

    def __str__(self) -> str:
        return f"Request {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("decode", args=[self.study_id, self.number])

    @property
    def purpose(self) -> str:
        return f"decode/{self.number}"

    @property
    def standing(self) -> str:
        """The state as of now. A request also lapses when its requester stops being admin."""
        lapsed = self.expires_at <= timezone.now() or self.requester.removed_at
        return self.State.EXPIRED if lapsed and self.state in (self.State.WAITING, self.State.APPROVED) else self.state
