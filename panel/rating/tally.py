"""Counting a round's answers while raters go on, so that closing it holds the lock only for the latest few."""

from deidentify.keys.datakey import DataKey
from panel.core.answers import Answer
from panel.models import Rating, Round

_PAGE = 2000


class Tally:
    def __init__(self, round: Round) -> None:
        self._round = round
        self._seats = set(round.seats.values_list("pk", flat=True))
        self._last = 0
        # The assignments that have an answer, and those whose answer has a comment.
        self.answered: set[int] = set()
        self.commented: set[int] = set()

    def catch_up(self) -> None:
        """A study's ratings are numbered in the order of their commits, so none can turn up among those counted."""
        key = DataKey(self._round.study)
        in_order = Rating.objects.filter(study=self._round.study).order_by("pk")
        ratings = in_order.values_list("pk", "assignment", "version", "sealed", "assignment__seat")
        while page := list(ratings.filter(pk__gt=self._last)[:_PAGE]):
            for pk, assignment, version, sealed, seat in page:
                if seat in self._seats:
                    content = key.open_json(Rating(pk=pk, assignment_id=assignment, version=version, sealed=sealed))
                    self._count(assignment, Answer.from_json(content), content["comment"])
            self._last = page[-1][0]

    def _count(self, assignment: int, answer: Answer, comment: str) -> None:
        self.answered.discard(assignment)
        self.commented.discard(assignment)
        if not answer.withdrawn:
            self.answered.add(assignment)
            if comment:
                self.commented.add(assignment)
