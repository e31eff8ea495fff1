"""A simulated panel at work in an open round, each rater through their own queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from blindpanel.access import Actor
from evaluation.rehearsal.experts import Experts
from panel import queue, rounds, seats
from panel.draw import Item
from panel.evidence import BLOCK
from panel.models import Round


@dataclass(frozen=True)
class Sitting:
    admin: Actor
    round: Round
    # All the study's raters, seated or not.
    raters: Sequence[Actor]
    experts: Experts
    # By label.
    items: Mapping[str, Item]

    def rate(self, rater: Actor, most: int | None = None) -> int:
        """Answer the rater's next cases, and return how many."""
        seat, done = queue.own_seat(rater, self.round.number), 0
        while done != most and queue.resume_label(rater, seat):
            waiting = [label for _, label, answered in queue.overview(seat) if not answered]
            labels = waiting if most is None else waiting[: most - done]
            answers = {label: (self.experts.answer(seat.label, self.items[label]), None) for label in labels}
            done += len(queue.save_answers(rater, self.round.number, answers))
        return done

    def replace_first_rater(self, successor: Actor) -> None:
        """They leave halfway through their queue, or through its first block if the round may stop early."""
        rater = self._seated()[0]
        seat = queue.own_seat(rater, self.round.number)
        total = queue.standing(seat).total
        self.rate(rater, (min(total, BLOCK) if self.round.protocol.stop_early else total) // 2)
        seats.replace_rater(self.admin, self.round, seat_number=seat.number, member_id=successor.members[0].pk)

    def finish(self) -> None:
        """Rate all that the protocol asks for, and close."""
        panel, protocol = self._seated(), self.round.protocol
        turn = BLOCK if protocol.stop_early else None
        while not self.round.enough_evidence and sum(self.rate(rater, turn) for rater in panel):
            self.round.refresh_from_db(fields=["enough_evidence"])
        if protocol.adjudicate:
            seats.refer_ties(self.admin, self.round)
            self.rate(self._seated(adjudicator=True)[0])
        rounds.close_round(self.admin, self.round)

    def _seated(self, *, adjudicator: bool = False) -> list[Actor]:
        taken = self.round.seats.filter(released_at=None, adjudicator=adjudicator).values_list("member", flat=True)
        return [rater for rater in self.raters if rater.members[0].pk in taken]
