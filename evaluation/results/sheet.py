"""A record's answers, arranged for the metrics."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluation.metrics.estimate import Floats
from evaluation.shapes.findings import PanelWork
from evaluation.shapes.rounds import Flow
from panel.core.answers import Answer, Kind
from panel.core.protocol import Rule
from panel.core.unsettled import CaseStanding, answers_due, count_unsettled
from panel.core.verdicts import is_tied
from panel.record import Rater, Record


@dataclass(frozen=True)
class Sheet:
    record: Record

    @cached_property
    def panel(self) -> list[Rater]:
        return [rater for rater in self.record.raters if not rater.adjudicator]

    @cached_property
    def seats(self) -> list[str]:
        return [rater.seat for rater in self.panel]

    @cached_property
    def labels(self) -> list[str]:
        """The items in the drawn order. A repeat measures its rater, and has no say in any verdict."""
        return [item.label for item in self.record.draw.items if not item.is_repeat]

    @cached_property
    def for_everyone(self) -> list[str]:
        """Where a round stops at the majority, how many raters saw any other item depends on how far they agreed."""
        chosen = set(self.record.draw.for_everyone)
        return [label for label in self.labels if label in chosen]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {seat: column for column, seat in enumerate(self.seats)}

    @cached_property
    def _adjudicators(self) -> list[str]:
        return [rater.seat for rater in self.record.raters if rater.adjudicator]

    def answers(self, label: str) -> Sequence[Answer]:
        """The panel's, on an item that is no repeat."""
        return self.standings[label].answers

    def verdicts(self, labels: Sequence[str], rule: Rule, without: str | None = None) -> dict[str, bool | None]:
        """`without` is a seat of the panel."""
        found = {}
        for label in labels:
            standing = self.standings[label]
            votes = standing.votes
            if without and (own := self.record.answers.get(label, {}).get(without)) and own.judged:
                votes = votes.plus(own, -1)
            found[label] = votes.verdict(rule, self.record.protocol.cut_off, standing.adjudication)
        return found

    @cached_property
    def standings(self) -> dict[str, CaseStanding]:
        protocol, standings = self.record.protocol, {}
        due = answers_due(protocol, self.record.first_panel)
        for label in self.labels:
            given = self.record.answers.get(label, {})
            answers = [answer for seat, answer in given.items() if seat in self._columns]
            rulings = (given[seat] for seat in self._adjudicators if seat in given and given[seat].judged)
            standings[label] = CaseStanding(protocol, answers, due, next(rulings, None))
        return standings

    @cached_property
    def settled_verdicts(self) -> dict[str, bool | None]:
        """None for a case that is unsettled."""
        return {label: standing.settled_verdict for label, standing in self.standings.items()}

    def work(self, labels: Collection[str]) -> PanelWork:
        standings = [self.standings[label] for label in labels]
        return PanelWork(
            items=len(standings),
            raters=answers_due(self.record.protocol, self.record.first_panel),
            judged_by=np.bincount([standing.judged for standing in standings], minlength=1).tolist(),
            unsettled=count_unsettled(standings),
            answers_owed=sum(standing.owed for standing in standings if standing.cause),
        )

    @property
    def added_later(self) -> bool:
        """Whether the round was frozen under methods that had no `Finding`."""
        return not self.record.method_version.counts_both_ways

    def matrix(self, labels: Sequence[str], value: Callable[[Answer], float | None]) -> Floats:
        """Items by seats, with NaN where there is no judgment."""
        matrix = np.full((len(labels), len(self.seats)), np.nan)
        for row, label in enumerate(labels):
            for seat, answer in self.record.answers.get(label, {}).items():
                if seat in self._columns and answer.judged:
                    matrix[row, self._columns[seat]] = value(answer)
        return matrix

    def ratings(self, labels: Sequence[str]) -> Floats:
        return self.matrix(labels, lambda answer: answer.rating)

    def votes(self, labels: Sequence[str]) -> Floats:
        return self.matrix(labels, lambda answer: answer.of_interest)

    def scores(self, tool: str, labels: Sequence[str]) -> Floats:
        by_code = self.record.scores[tool]
        return np.array([by_code[self.record.draw.codes[label]] for label in labels], dtype=float)

    def flow(self, labels: Collection[str]) -> Flow:
        answers = {label: self.answers(label) for label in labels}
        kinds = [answer.kind for given in answers.values() for answer in given]
        judged = sum(self.standings[label].judged > 0 for label in answers)
        by_majority = self.record.protocol.verdict_rule == Rule.MAJORITY
        tied = [label for label, given in answers.items() if by_majority and is_tied(given)]
        return Flow(
            drawn=len(labels),
            with_verdict=judged,
            no_verdict=len(labels) - judged,
            tied=len(tied),
            adjudicated=sum(self.standings[label].adjudication is not None for label in tied),
            judgments=kinds.count(Kind.JUDGED),
            cannot_judge=kinds.count(Kind.CANNOT_JUDGE),
            recognised=kinds.count(Kind.RECOGNISED),
        )
