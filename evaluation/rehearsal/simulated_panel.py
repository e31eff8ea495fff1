"""A simulated panel at work in an open round, each rater through their own queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from blindpanel.studies.access import Actor, acting
from blindpanel.studies.batches import MOST_ROWS
from blindpanel.studies.roles import Can
from evaluation.rehearsal.experts import Experts
from panel.core.draw import Item
from panel.core.evidence import BLOCK
from panel.models import Round
from panel.rating import answering, queue, seats
from panel.rounds import actions


@dataclass(frozen=True)
class SimulatedPanel:
    admin: Actor
    round: Round
    # All the study's raters, seated or not.
    raters: Sequence[Actor]
    experts: Experts
    # By label.
    items: Mapping[str, Item]

    def rate(self, rater: Actor) -> int:
        """Answer the rater's whole queue, and return how many cases that was."""
        return sum(iter(lambda: self._answer_handed(rater), 0))

    def replace_first_rater(self, successor: Actor) -> None:
        """They leave halfway through their queue, or through its first block if the round may stop early."""
        rater = self._seated()[0]
        seat = queue.own_seat(rater, self.round.number)
        total = queue.standing(seat).total
        left = (min(total, BLOCK) if self.round.protocol.stop_early else total) // 2
        while left and (answered := self._answer_handed(rater, left)):
            left -= answered
        seats.replace_rater(self.admin, self.round, seat_number=seat.number, member_id=successor.members[0].pk)

    def finish(self) -> None:
        """Rate all that the protocol asks for, and close. Pairs that may stop early are taken block by block."""
        panel, protocol = self._seated(), self.round.protocol
        take_turn = self._answer_handed if protocol.stop_early else self.rate
        while not self.round.enough_evidence and sum(take_turn(rater) for rater in panel) > 0:
            self.round.refresh_from_db(fields=["enough_evidence"])
        if protocol.adjudicate:
            seats.refer_ties(self.admin, self.round)
            self.rate(self._seated(adjudicator=True)[0])
        actions.close_round(self.admin, self.round)

    def _answer_handed(self, rater: Actor, most: int | None = None) -> int:
        """Answer what the round hands the rater next: all their cases, a block of pairs, or the undecided cases."""
        seat = queue.undertake(rater, self.round.number)
        with acting(rater, Can.RATE):
            # Nobody else rates meanwhile, so these are the very cases that would come one by one.
            queue.hand_over(seat, undecided=len(self.items))
        labels = [label for _, label, answered in queue.overview(seat) if not answered][:most]
        # A query takes only so many values.
        for start in range(0, len(labels), MOST_ROWS):
            batch = labels[start : start + MOST_ROWS]
            answers = {label: (self.experts.answer(seat.label, self.items[label]), None) for label in batch}
            answering.save_answers(rater, self.round.number, answers)
        return len(labels)

    def _seated(self, *, adjudicator: bool = False) -> list[Actor]:
        taken = self.round.seats.filter(released_at=None, adjudicator=adjudicator).values_list("member", flat=True)
        return [rater for rater in self.raters if rater.members[0].pk in taken]
