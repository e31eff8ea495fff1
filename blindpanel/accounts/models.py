from django.db import models

from blindpanel.models import User
from blindpanel.repeats import AnyReply


class Site(models.Model):
    """The one row that ties this database to its key folder."""

    secret_digest = models.CharField(max_length=64)
    # Where it was last served, for a command that prints a link.
    address = models.CharField(max_length=300, blank=True)
    # False for a site that 0.1.0 made, which may serve a network with its keys inside its data folder.
    keys_must_be_apart = models.BooleanField(default=False)


class Link(models.Model):
    """An operator's one-time link: to a new account, or back into one that was reset.

    A new account exists only once its link is used, so there is never an unclaimed account for someone else to take.
    A reset account cannot sign in until its link is used.
    """

    email = models.EmailField(unique=True)
    user = models.OneToOneField(User, models.PROTECT, null=True, related_name="reset_link")
    is_operator = models.BooleanField(default=False)
    may_start_studies = models.BooleanField(default=False)
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Tries(models.Model):
    """How often something was tried lately. The key is a keyed hash of what."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()


class FormReply(AnyReply):
    """The answer to the form that was last sent from one page. Only that page holds the secret that opens it."""

    # Empty while the request is under way.
    answered_at = models.DateTimeField(null=True)
    # Whether the answer stands only for as long as a double click takes.
    may_retry = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="form_acts_once", fields=["key"])]
