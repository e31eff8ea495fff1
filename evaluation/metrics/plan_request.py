"""What the planner is told: the guesses, the power wished for and the limits."""

import math
from dataclasses import dataclass

from blindpanel.errors import BadInput
from panel.core.design import MINUTES, USUAL_RATERS
from panel.core.protocol import MAX_ARM, Method, Protocol

LARGEST_INPUT = 10**9
MOST_RATERS = 1000


@dataclass(frozen=True)
class PlanRequest:
    population: int
    # The share of controls that a faultless panel would judge of interest, and how many times richer the list is.
    base_rate: float | None = None
    ratio: float | None = None
    win_rate: float | None = None
    power: float = 0.8
    method: Method | None = None
    # The most that the whole panel can spend.
    hours: float | None = None
    raters: int = USUAL_RATERS
    minutes: float = MINUTES
    # The list's length, where the organisation has already settled it.
    flagged: int | None = None
    # How often one rater picks a harmless person. `miss_rate` gives how often they overlook another.
    error_rate: float = Protocol.error_rate
    # The widest interval that will do. Above 1, a ratio's upper limit over its lower; below, a win rate's width.
    width: float | None = None
    # For a list. The judgments that it saves are spent on controls.
    stop_at_majority: bool = True

    def check(self) -> None:
        self._check_numbers()
        if self.method not in (None, Method.LIST, Method.PAIRS):
            raise BadInput("Only a list or pairs can be planned.")
        self._check_width()
        if self.method == Method.LIST and not self.describe_a_list:
            raise BadInput("A list needs a base rate, and the ratio worth detecting or a budget of hours.")
        if not (self.describe_a_list or self.win_rate or (self.method == Method.PAIRS and self.hours)):
            raise BadInput(
                "Give a base rate with the ratio worth detecting or a budget of hours, or give a win rate for pairs."
            )

    def _check_width(self) -> None:
        if self.width is None:
            return
        if self.width == 1 or _outside(self.width, 0, LARGEST_INPUT) or self.method not in (None, self.width_suits):
            raise BadInput(
                "For a list, the width is the ratio's upper limit over its lower, such as 10. "
                "For pairs, it is the win rate's upper limit less its lower, such as 0.2."
            )
        if not ((self.base_rate and self.ratio) or (self.win_rate and self.width_suits == Method.PAIRS)):
            raise BadInput("To aim at a width, also give a base rate and a ratio or, for pairs, a win rate.")

    @property
    def width_suits(self) -> Method | None:
        if self.width is None:
            return None
        return Method.LIST if self.width > 1 else Method.PAIRS

    def _check_numbers(self) -> None:
        if not 2 <= self.population <= LARGEST_INPUT:
            raise BadInput(f"The population must be from 2 to {LARGEST_INPUT:,} people.")
        if _outside(self.base_rate, 0, 1):
            raise BadInput("The base rate must lie between 0 and 1: write 2% as 0.02.")
        if _outside(self.ratio, 1, math.inf):
            raise BadInput("The ratio worth detecting must be above 1.")
        if (self.ratio or 0) * (self.base_rate or 0) > 1 + 1e-9:
            raise BadInput(
                "The ratio times the base rate is above 1, and no list can be richer than 100%. Lower one of them."
            )
        if self.win_rate != 1 and _outside(self.win_rate, 0.5, 1):
            raise BadInput("The win rate must be above 0.5 and at most 1.")
        if _outside(self.power, 0, 1):
            raise BadInput("The power must lie between 0 and 1: write 80% as 0.8.")
        positive = {"The hours": self.hours, "The minutes per judgment": self.minutes}
        for name, value in positive.items():
            if _outside(value, 0, LARGEST_INPUT):
                raise BadInput(f"{name} must be above 0 and under {LARGEST_INPUT:,}.")
        if _outside(self.raters, 0, MOST_RATERS + 1):
            raise BadInput(f"The raters must be above 0 and at most {MOST_RATERS:,}.")
        if self.error_rate != 0 and _outside(self.error_rate, 0, 0.5):
            raise BadInput("The error rate must be at least 0 and below 0.5: write 10% as 0.1.")
        if _outside(self.flagged, 0, min(MAX_ARM + 1, self.population)):
            raise BadInput(f"The list must hold from 1 to {MAX_ARM:,} people, and fewer than the population.")

    @property
    def describe_a_list(self) -> bool:
        return bool(self.base_rate and (self.ratio or self.hours))


def _outside(value: float | None, low: float, high: float) -> bool:
    return value is not None and not low < value < high
