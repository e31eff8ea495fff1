"""From raters' answers to the panel's verdict on a case, or its share for a pair."""

from collections.abc import Iterable
from typing import NamedTuple

from panel.core.answers import Answer, Choice
from panel.core.protocol import Rule


class Votes(NamedTuple):
    """All that a verdict takes from some answers."""

    judged: int
    yes: int
    no: int
    rating_sum: int

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "Votes":
        judged = [answer for answer in answers if answer.judged]
        votes = [answer.of_interest for answer in judged]
        return cls(len(judged), votes.count(True), votes.count(False), sum(answer.rating or 0 for answer in judged))

    def plus(self, answer: Answer, times: int) -> "Votes":
        """With a judged answer so many more times, or with −1 once less."""
        return Votes(
            self.judged + times,
            self.yes + times * (answer.of_interest is True),
            self.no + times * (answer.of_interest is False),
            self.rating_sum + times * (answer.rating or 0),
        )

    def verdict(self, rule: Rule, cut_off: float, adjudication: Answer | None = None) -> bool | None:
        if not self.judged:
            return None
        if rule == Rule.MEAN:
            return self.rating_sum / self.judged >= cut_off
        if rule == Rule.ANY:
            return self.yes > 0
        if rule == Rule.ALL:
            return self.no == 0
        if self.yes == self.no and adjudication is not None:
            return bool(adjudication.of_interest)
        return self.yes > self.no


def verdict(answers: Iterable[Answer], rule: Rule, cut_off: float, adjudication: Answer | None = None) -> bool | None:
    """Whether a case is of interest, by those who judged it; None if nobody did."""
    return Votes.of(answers).verdict(rule, cut_off, adjudication)


def is_tied(answers: Iterable[Answer]) -> bool:
    _, yes, no, _ = Votes.of(answers)
    return yes == no > 0


def is_decided(answers: Iterable[Answer], waiting: int, *, adjudicate: bool = False) -> bool:
    """Whether the majority's verdict stands whatever the `waiting` raters, who have not answered, would say."""
    _, yes, no, _ = Votes.of(answers)
    # A tie is "no", unless an adjudicator would settle it.
    return yes > no + waiting or (no > 0 and no >= yes + waiting + adjudicate)


def flagged_share(answers: Iterable[Answer], flagged_side: Choice) -> float | None:
    """The share of a pair's raters who chose the flagged person, a tie counting half; None if nobody judged."""
    choices = [answer.choice for answer in answers if answer.judged]
    return (choices.count(flagged_side) + choices.count(Choice.TIE) / 2) / len(choices) if choices else None
