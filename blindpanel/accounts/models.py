from django.db import models

from blindpanel.models import User


class Site(models.Model):
    """The one row that ties this database to its key folder."""

    secret_digest = models.CharField(max_length=64)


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
