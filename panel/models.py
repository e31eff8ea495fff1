"""Tools, rounds and what raters do in them. No row here holds a code, a score or an arm in the clear."""

from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse

from blindpanel.models import Member, Study
from deidentify.models import Sealed
from panel.core.protocol import Protocol, ToolEntry


class Unscored(models.TextChoices):
    LOWEST = "lowest", "They rank lowest: the tool lists only people with alerts"
    EXCLUDE = "exclude", "They were not analysed: leave them out of the population"


class Tool(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="tools")
    name = models.CharField(max_length=80)
    indicators = models.TextField(blank=True)
    risk_metric = models.TextField(blank=True)
    higher_is_riskier = models.BooleanField(default=True)
    gives_probabilities = models.BooleanField(default=False)
    unscored = models.CharField(max_length=7, choices=Unscored, blank=True)
    # How many people had a score when the scores were loaded. `panel.studies.roster` says why it then stays.
    scored = models.PositiveIntegerField(default=0)
    scores_loaded_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    # A later version of a tool is a tool with a name and scores of its own, which points to the first.
    first_version = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(name="tool_named_once", fields=["study", "name"])]

    @property
    def entry(self) -> ToolEntry:
        return ToolEntry(**{name: getattr(self, name) for name in ToolEntry.__dataclass_fields__})

    @property
    def scores_name(self) -> str:
        return f"scores/{self.pk}"

    def versions(self) -> list["Tool"]:
        """All versions of this tool, oldest first."""
        first = self.first_version_id or self.pk
        return list(Tool.objects.filter(Q(pk=first) | Q(first_version=first)))


class State(models.TextChoices):
    DRAFT = "draft"
    FROZEN = "frozen"
    DRAWN = "drawn"
    OPEN = "open"
    CLOSED = "closed"
    ABANDONED = "abandoned"


class Round(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="rounds")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=9, choices=State, default=State.DRAFT)
    protocol_json = models.JSONField()
    # At freeze: `roster`, `raters_removed`, `unscored_excluded` and `population`.
    counts = models.JSONField(default=dict)
    # A custodian who loaded the scores can infer the arms.
    custodian_loaded_scores = models.BooleanField(default=False)
    freeze_receipt = models.JSONField(null=True)
    close_receipt = models.JSONField(null=True)
    phrase = models.CharField(max_length=200, blank=True)
    unwitnessed_reason = models.TextField(blank=True)
    abandon_reason = models.TextField(blank=True)

    deadline = models.DateField(null=True)
    reminded_at = models.DateTimeField(null=True)
    # For pairs that may stop early.
    blocks_counted = models.PositiveIntegerField(default=0)
    enough_evidence = models.BooleanField(default=False)
    # Comments that no custodian has redacted yet.
    comments_waiting = models.PositiveIntegerField(default=0)

    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(name="round_numbered_once", fields=["study", "number"]),
            models.CheckConstraint(
                name="abandoned_with_a_reason", condition=~Q(state=State.ABANDONED) | ~Q(abandon_reason="")
            ),
            models.CheckConstraint(
                name="frozen_with_a_receipt",
                condition=Q(state__in=[State.DRAFT, State.ABANDONED]) | Q(freeze_receipt__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return f"Round {self.number}"

    def get_absolute_url(self) -> str:
        return self.url("round")

    def url(self, name: str, *args: object) -> str:
        return reverse(name, args=[self.study_id, self.number, *args])

    @property
    def protocol(self) -> Protocol:
        return Protocol.from_json(self.protocol_json)

    def stored(self, name: str) -> str:
        """The name under which the study's store keeps one of this round's documents."""
        return f"round/{self.number}/{name}"


class Case(Sealed):
    """One item of an open round, a case or a pair of them. The sealed part is all that a rater is shown."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="cases", db_index=False)
    label = models.CharField(max_length=6)
    repeat_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # For pairs that may stop early, the block that it is in, from 1.
    block = models.PositiveIntegerField(null=True)
    # For a list that stops at the majority. A decided case is handed to nobody else, unless it is for everyone.
    for_everyone = models.BooleanField(default=True)
    decided = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="label_used_once", fields=["round", "label"])]
        indexes = [models.Index(name="cases_by_block", fields=["round", "block"])]

    @property
    def purpose(self) -> str:
        return f"case/{self.round_id}/{self.label}"


def seat_label(number: int) -> str:
    """It goes into each rating's digest, so its spelling is part of the bundle's format."""
    return f"R{number}"


class _Seated(models.Manager["Seat"]):
    def get_queryset(self) -> models.QuerySet["Seat"]:
        return super().get_queryset().filter(staged=False)


class Seat(models.Model):
    """A rater's place on one round's panel."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="seats", db_index=False)
    member = models.ForeignKey(Member, models.PROTECT, related_name="seats")
    number = models.PositiveIntegerField()
    adjudicator = models.BooleanField(default=False)
    released_at = models.DateTimeField(null=True)
    # When its rater undertook to keep the cases confidential.
    undertaken_at = models.DateTimeField(null=True)
    # Its queue is still being written. Only `with_staged` and joins find it.
    staged = models.BooleanField(default=False)

    objects = _Seated()
    with_staged = models.Manager["Seat"]()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(name="seat_numbered_once", fields=["round", "number"]),
            models.UniqueConstraint(name="rater_seated_once", fields=["round", "member"]),
        ]

    @cached_property
    def label(self) -> str:
        return seat_label(self.number)


class Assignment(models.Model):
    """A case in one rater's queue."""

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="assignments", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, related_name="assignments")
    # Its place in the dealt order, and its place among those handed over so far: the number that the rater sees.
    order = models.PositiveIntegerField()
    position = models.PositiveIntegerField(null=True)
    # The current rating's version; 0 while there is none.
    version = models.PositiveIntegerField(default=0)
    # The latest version that took an answer back. Counting goes on from it.
    withdrawn_version = models.PositiveIntegerField(default=0)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="assigned_once", fields=["seat", "case"]),
            models.UniqueConstraint(name="handed_over_once", fields=["seat", "position"]),
        ]
        indexes = [models.Index(name="answered_or_due", fields=["seat", "answered_at", "order"])]

    @property
    def latest_version(self) -> int:
        return max(self.version, self.withdrawn_version)


class Rating(Sealed):
    """One version of a rater's answer. A change adds a version, and none is ever altered."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="ratings", db_index=False)
    version = models.PositiveIntegerField()
    # The number of the audit entry that holds this rating's digest.
    entry = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="version_saved_once", fields=["assignment", "version"])]

    @property
    def purpose(self) -> str:
        return f"rating/{self.assignment_id}/{self.version}"
