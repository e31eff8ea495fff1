"""Accounts, studies, their members and their audit trails."""

import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from blindpanel.studies.roles import Discipline, Role


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100)
    is_active = models.BooleanField(default=True)
    # An operator makes accounts. That gives no view into any study.
    is_operator = models.BooleanField(default=False)
    may_start_studies = models.BooleanField(default=False)
    # Sessions and API tokens from before this moment no longer work.
    credentials_changed_at = models.DateTimeField(default=timezone.now)
    # A digest of who the user is to the single sign-on provider; empty until they link it.
    sso_identity = models.CharField(max_length=64, blank=True)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects = BaseUserManager["User"]()

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        credentials = f"{self.password}/{self.credentials_changed_at.timestamp()}"
        return salted_hmac("blindpanel.session", credentials, algorithm="sha256").hexdigest()


class Study(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=120)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # From this day the admin is prompted to destroy the identities or shred the study.
    retention_date = models.DateField(null=True, blank=True)
    # Which key in the study's key file is the data key; empty until something is sealed.
    key_id = models.CharField(max_length=16, blank=True)
    # Stored documents of a later version are still being written, and nobody sees them.
    store_version = models.PositiveIntegerField(default=0)
    identities_destroyed_at = models.DateTimeField(null=True)
    shredded_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])


class Post(models.Model):
    """A role in a study, as offered by an invitation or held by a member."""

    role = models.CharField(max_length=10, choices=Role)
    discipline = models.CharField(max_length=13, choices=Discipline, blank=True)
    # A rater who is left off a new panel, to take over from someone or to settle ties.
    reserve = models.BooleanField(default=False)
    # The only tool that this analyst may load or see, by name; empty for all of them.
    tool = models.CharField(max_length=80, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                name="%(class)s_raters_have_a_discipline",
                condition=(Q(role=Role.RATER) & ~Q(discipline="")) | (~Q(role=Role.RATER) & Q(discipline="")),
            ),
            models.CheckConstraint(name="%(class)s_analysts_have_a_tool", condition=Q(role=Role.ANALYST) | Q(tool="")),
        ]


class Member(Post):
    study = models.ForeignKey(Study, models.PROTECT, related_name="members")
    # A rater's place can be held before they join. It then has no user, so no account has its rights.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    held_for_name = models.CharField(max_length=100, blank=True)
    held_for_email = models.EmailField(blank=True)
    # A removed member's row stays, because past roles exclude others.
    removed_at = models.DateTimeField(null=True)

    class Meta(Post.Meta):
        ordering = ["pk"]
        constraints = [
            *Post.Meta.constraints,
            models.UniqueConstraint(
                name="role_held_once", fields=["study", "user", "role"], condition=Q(removed_at=None)
            ),
            models.CheckConstraint(
                name="only_raters_are_awaited",
                condition=Q(user__isnull=False) | (Q(role=Role.RATER) & ~Q(held_for_email="")),
            ),
        ]

    @property
    def name(self) -> str:
        return self.user.name if self.user else self.held_for_name

    @property
    def email(self) -> str:
        return self.user.email if self.user else self.held_for_email


class Invitation(Post):
    study = models.ForeignKey(Study, models.PROTECT, related_name="invitations")
    email = models.EmailField()
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta(Post.Meta):
        ordering = ["pk"]


class AuditEntry(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="audit_trail", db_index=False)
    number = models.PositiveIntegerField()
    time = models.DateTimeField()
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    action = models.CharField(max_length=40)
    data = models.JSONField()
    previous = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(name="chain_never_forks", fields=["study", "number"])]
        # Nearly all entries are saved answers, and pages look for the others.
        indexes = [models.Index(name="entries_by_action", fields=["study", "action", "number"])]


class Parcel(models.Model):
    """Something that waits between two requests, sealed under a key that only the user carries."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="parcels")
    expires_at = models.DateTimeField(db_index=True)
    sealed = models.BinaryField()
