"""What simulated raters say. Each answer depends on the seed, the seat and the item alone, not on their order.

In a list, a rater says the outcome or, at the error rate, its opposite. Their rating lies around a severity that all
raters share for that case. In a pair, they see each person in that way, and cannot choose if both seem alike. For a
scenario, they give its severity plus normal noise with a standard deviation of about ten times the error rate.
"""

import random
from collections.abc import Mapping
from dataclasses import dataclass

from panel.core.answers import Answer, Choice
from panel.core.draw import Item
from panel.core.protocol import SCALE, Method

# A yes goes with a rating from here up, and a no with one below.
LOWEST_YES = 5


@dataclass(frozen=True, repr=False)
class Experts:
    method: Method
    # By case label: 1 or 0 for a person, and a severity from 0 to 10 for a scenario.
    truth: Mapping[str, float]
    error_rate: float
    seed: bytes
    # How many reasons the protocol lists.
    reasons: int = 0

    def answer(self, seat: str, item: Item) -> Answer:
        chance = self._chance("answer", seat, item.label)
        if not self.method.rules.draws_people:
            spread = 10 * self.error_rate
            noise = self._strictness(seat) + chance.gauss(0, 1)
            return Answer(rating=_within(self.truth[item.label] + spread * noise, SCALE[0], SCALE[-1]))
        seen = [bool(self.truth[case]) != (chance.random() < self.error_rate) for case in item.cases]
        if self.method.rules.paired:
            left, right = seen
            return Answer(choice=Choice.TIE if left == right else Choice.LEFT if left else Choice.RIGHT)
        (case,), (yes,) = item.cases, seen
        impression = self._severity(case) + self._strictness(seat) + chance.gauss(0, 0.8)
        # A mistaken rater thus lands just on the wrong side, as on a borderline case.
        low, high = (LOWEST_YES, SCALE[-1]) if yes else (SCALE[0], LOWEST_YES - 1)
        return Answer(
            rating=_within(impression, low, high), of_interest=yes, reasons=self._reasons(case, chance) if yes else ()
        )

    def _reasons(self, case: str, chance: random.Random) -> tuple[int, ...]:
        """Most tick the one that stands out in the case, some tick another as well, and some tick none."""
        if not self.reasons or chance.random() < 0.2:
            return ()
        places = range(self.reasons)
        # Those that come first in the list are the commoner ones.
        ticked = set(self._chance("reason", case).choices(places, weights=range(self.reasons, 0, -1)))
        if chance.random() < 0.3:
            ticked.add(chance.choice(places))
        return tuple(sorted(ticked))

    def _severity(self, case: str) -> float:
        """How the case strikes every rater."""
        return self._chance("case", case).gauss(7.5 if self.truth[case] else 1.8, 1.2)

    def _strictness(self, seat: str) -> float:
        return self._chance("seat", seat).gauss(0, 0.5)

    def _chance(self, *purpose: str) -> random.Random:
        return random.Random(self.seed + "/".join(purpose).encode())


def _within(value: float, low: int, high: int) -> int:
    return min(max(round(value), low), high)
