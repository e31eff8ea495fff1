"""Which cases are unsettled, and why.

An item is due an answer from each seat that it was dealt to when the round opened. A successor can give that answer.
Releasing a seat does not cancel it, or dismissing the slow raters would settle every case.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from panel.core.answers import Answer, Choice
from panel.core.protocol import SCALE, Protocol, Rule
from panel.core.verdicts import Votes, flagged_share

_NO = Answer(rating=SCALE[0], of_interest=False)
_YES = Answer(rating=SCALE[-1], of_interest=True)


class Cause(Enum):
    ANSWERS_OWED = auto()
    TIED = auto()
    NOBODY_COULD_JUDGE = auto()


@dataclass(frozen=True)
class CaseStanding:
    """One item's answers so far."""

    protocol: Protocol
    answers: Sequence[Answer]
    due: int
    adjudication: Answer | None = None

    @cached_property
    def votes(self) -> Votes:
        return Votes.of(self.answers)

    @property
    def judged(self) -> int:
        return self.votes.judged

    @property
    def owed(self) -> int:
        return max(self.due - len(self.answers), 0)

    @cached_property
    def settled_verdict(self) -> bool | None:
        """The verdict, if it stands whatever the raters and the adjudicator have yet to say."""
        if not self.judged:
            return None
        lowest, highest = self._verdict_if(_NO), self._verdict_if(_YES)
        return lowest if lowest == highest else None

    def _verdict_if(self, missing: Answer) -> bool | None:
        ruling = (self.adjudication or missing) if self.protocol.adjudicate else None
        return self.votes.plus(missing, self.owed).verdict(self.protocol.verdict_rule, self.protocol.cut_off, ruling)

    def share_range(self, flagged_side: Choice) -> tuple[float, float]:
        """A pair's share if every missing answer went to the control, and if every one went to the flagged person."""
        share = flagged_share(self.answers, flagged_side)
        if share is None:
            return 0.0, 1.0
        if not self.owed:
            return share, share
        won, raters = share * self.judged, self.judged + self.owed
        return won / raters, (won + self.owed) / raters

    @property
    def cause(self) -> Cause | None:
        """Why the item is unsettled, if it is. Any further answer would move a pair's share or a scenario's mean."""
        if self.protocol.rules.asks_verdict and self.settled_verdict is not None:
            return None
        if self.owed:
            return Cause.ANSWERS_OWED
        if not self.judged:
            return Cause.NOBODY_COULD_JUDGE
        return Cause.TIED if self.protocol.rules.asks_verdict else None


@dataclass(frozen=True)
class Unsettled:
    """How many items are unsettled, and what each is waiting for."""

    total: int
    awaiting_answers: int
    awaiting_adjudicator: int
    nobody_could_judge: int


def answers_due(protocol: Protocol, first_panel: int) -> int:
    return min(protocol.raters_per_case or first_panel, first_panel)


def count_unsettled(standings: Iterable[CaseStanding]) -> Unsettled:
    causes = Counter(standing.cause for standing in standings)
    counts = causes[Cause.ANSWERS_OWED], causes[Cause.TIED], causes[Cause.NOBODY_COULD_JUDGE]
    return Unsettled(sum(counts), *counts)


def count_blindly(standings: Sequence[CaseStanding]) -> Unsettled:
    """For showing before close: never too few, and the same if every yes had been a no and every no a yes.

    Where one yes settles a case and one no does not, the exact count would tell how many people are of interest.
    """
    exact = count_unsettled(standings)
    if not exact.awaiting_answers:
        return exact
    awaiting = sum(_could_await_answers(standing) for standing in standings)
    return replace(exact, total=exact.total - exact.awaiting_answers + awaiting, awaiting_answers=awaiting)


def _could_await_answers(standing: CaseStanding) -> bool:
    if not standing.owed:
        return False
    if standing.cause or standing.protocol.verdict_rule == Rule.MEAN:
        return True
    opposite = [_opposite(answer) for answer in standing.answers]
    ruling = _opposite(standing.adjudication) if standing.adjudication else None
    return replace(standing, answers=opposite, adjudication=ruling).cause is not None


def _opposite(answer: Answer) -> Answer:
    return replace(answer, of_interest=not answer.of_interest)
