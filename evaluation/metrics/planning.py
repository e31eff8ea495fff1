"""How large a round must be, and by which method, before any expert spends an hour on it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import betaincinv

from blindpanel.errors import BadInput
from evaluation.metrics.estimate import ALPHA, Estimate
from evaluation.metrics.plan_request import LARGEST_INPUT, PlanRequest
from evaluation.metrics.power import list_power, pairs_power
from evaluation.metrics.proportions import CLASSIC, DEFAULT
from evaluation.shapes.plans import Design, Plan, interval_width
from panel.core.design import USUAL_RATERS, judgments_per_case, verdict_rate
from panel.core.protocol import MAX_ARM, Method, Protocol, Rule

# The paper prefers at least as many controls as flagged people.
CONTROLS_PER_FLAGGED = (1, 1.5, 2, 3)
# Exact power rises in a saw-tooth, so a few sizes below the first that suffices may suffice too.
TOOTH = 12
CURVE_POINTS = 24

# The flagged and the controls.
Sizes = tuple[int, int]


@dataclass(frozen=True)
class _ListGuess:
    base_rate: float
    effect: float
    raters: int
    error_rate: float
    rule: Rule = Rule.MAJORITY
    method = Method.LIST
    tie_rate = 0.0

    @property
    def flagged_rate(self) -> float:
        """The share of the list that this panel would call of interest."""
        return verdict_rate(min(self.base_rate * self.effect, 1.0), self.raters, self.error_rate, self.rule)

    @property
    def control_rate(self) -> float:
        return verdict_rate(self.base_rate, self.raters, self.error_rate, self.rule)

    def power(self, sizes: Sizes) -> float:
        return list_power(*sizes, self.flagged_rate, self.control_rate)

    def interval(self, flagged: int, controls: int) -> Estimate:
        flagged_hits, control_hits = flagged * self.flagged_rate, controls * self.control_rate
        # No round has a fraction of one hit, for which the widened limit would be astronomical.
        intervals = DEFAULT if control_hits >= 1 else CLASSIC
        return intervals.ratio(flagged_hits, flagged, control_hits, controls, if_no_hits="")


@dataclass(frozen=True)
class _PairsGuess:
    effect: float
    tie_rate: float = 0.0
    method = Method.PAIRS

    def power(self, sizes: Sizes) -> float:
        return pairs_power(sizes[0], self.effect, self.tie_rate)

    def interval(self, flagged: int, controls: int) -> Estimate:
        low, high = self._lower_limit(self.effect, flagged), 1 - self._lower_limit(1 - self.effect, flagged)
        return Estimate(self.effect, low, high, flagged, "Gaffke")

    def _lower_limit(self, rate: float, pairs: int) -> float:
        """The result's limit, by the beta distribution with its moments, since expected counts are not whole."""
        if not rate:
            return 0.0
        mean, square = (moment * pairs / (pairs + 1) for moment in (rate, rate - self.tie_rate / 4))
        size = mean * (1 - mean) * (pairs + 2) / (square - mean**2) - 1
        return float(betaincinv(mean * size, (1 - mean) * size, ALPHA))


Guess = _ListGuess | _PairsGuess


@dataclass(frozen=True)
class _Ladder:
    """Ever larger rounds of one shape, from step 1. A list of fixed length grows by its controls alone."""

    controls_per_step: float
    flagged: int | None = None
    # The last step that the population has room for, and the last within the budget too.
    room: int = MAX_ARM
    top: int = MAX_ARM

    def at(self, step: int) -> Sizes:
        return self.flagged or step, int(self.controls_per_step * step + 1e-9)


def raters_per_case(protocol: Protocol, raters: int) -> int:
    """How many would judge each case, in a study with so many raters. Before it has any, the usual five."""
    return protocol.raters_per_case or max(raters - protocol.adjudicate, 0) or USUAL_RATERS


def power(protocol: Protocol, raters: int = 0) -> float | None:
    """A protocol's power at its own guesses, if its method has any. With several tools, that of one tool by itself."""
    if protocol.rules.paired:
        return pairs_power(protocol.flagged, protocol.win_rate, stop_early=protocol.stop_early)
    if protocol.rules.measures_enrichment:
        votes = raters_per_case(protocol, raters)
        if protocol.adjudicate and votes % 2 == 0:
            votes += 1
        guess = _ListGuess(protocol.base_rate, protocol.ratio, votes, protocol.error_rate, protocol.verdict_rule)
        return guess.power((protocol.flagged, protocol.controls))
    return None


def plan(asked: PlanRequest) -> Plan:
    """The cheapest design that reaches the power and the width, or the strongest that the limits allow.

    Parameters
    ----------
    asked : PlanRequest
        The guesses, the power wished for and the limits.

    Returns
    -------
    Plan

    Raises
    ------
    BadInput
        If the request is incomplete or impossible. The message says what to change.

    Notes
    -----
    Power is exact, for the test that the result will use. A list is planned on the rates that the majority of so many
    erring raters would show, with 1, 1.5, 2 or 3 controls for each flagged person, plus the controls that stopping at
    the majority pays for. If a win rate follows from the ratio, a pair is tied when both people are of interest or
    neither is.

    Unless a method is asked for, the plan is a list. It is pairs if only a win rate is given, or if at that rate they
    need under half of the hours or reach a power that a list cannot.

    Examples
    --------
    When every pair is won, six are the fewest whose sign test reaches 0.025:

    >>> plan(PlanRequest(population=5000, win_rate=1)).flagged
    6
    """
    asked.check()
    if method := asked.method or asked.width_suits:
        return _plan(asked, Method(method))
    if not asked.describe_a_list:
        return replace(_plan(asked, Method.PAIRS), why="Only a win rate was given, and only pairs measure one.")
    as_list = _plan(asked, Method.LIST)
    why = "Only a list measures the Enrichment Ratio, what the tool misses and what it saves."
    if not asked.win_rate:
        return replace(as_list, why=why)
    as_pairs = _plan(asked, Method.PAIRS)
    if not as_pairs.reached or (as_list.reached and as_pairs.hours >= as_list.hours / 2):
        return replace(as_list, why=why, alternative=_summary(as_pairs))
    gain = "need under half of a list's hours" if as_list.reached else "reach the power where a list cannot"
    why = f"Pairs {gain}. They show whether the tool beats chance, but give no Enrichment Ratio, recall or savings."
    return replace(as_pairs, why=why, alternative=_summary(as_list))


def _summary(chosen: Plan) -> Design:
    return Design(**{name: getattr(chosen, name) for name in Design.__dataclass_fields__})


def _plan(asked: PlanRequest, method: Method) -> Plan:
    ladders = _ladders(asked, method)
    given = _guess(asked, method)
    if given:
        guess = given
        rungs = [(ladder, _climb(ladder, guess, asked)) for ladder in ladders]
        ladder, step = max(rungs, key=lambda rung: _merit(guess, rung[0].at(rung[1]), asked))
    else:
        ladder, step = ladders[0], ladders[0].top
        guess = _smallest_detectable(asked, method, ladder.at(step))
    design = _design(asked, guess, ladder.at(step))
    reached = _progress(guess, ladder.at(step), asked) >= 1
    # The curve runs to twice the plan's size, past the budget, to show what more hours would buy.
    steps = np.linspace(1, min(2 * step + 4, ladder.room), CURVE_POINTS).round().astype(int).tolist()
    return Plan(
        **vars(design),
        wishes=asked,
        reached=reached,
        limit=None if reached else _limit(asked, ladder),
        effect_is_smallest_detectable=not given,
        tie_rate=guess.tie_rate,
        curve=[_design(asked, guess, ladder.at(point)) for point in sorted({step, *steps})],
    )


def _guess(asked: PlanRequest, method: Method) -> Guess | None:
    if method == Method.PAIRS and asked.win_rate:
        return _PairsGuess(asked.win_rate)
    if not (asked.base_rate and asked.ratio):
        return None
    guess = _ListGuess(asked.base_rate, asked.ratio, asked.raters, asked.error_rate)
    if method == Method.LIST:
        return guess
    # Raters pick the person of interest, and cannot choose when both are or neither is.
    won, lost = guess.flagged_rate * (1 - guess.control_rate), guess.control_rate * (1 - guess.flagged_rate)
    return _PairsGuess(0.5 + (won - lost) / 2, 1 - won - lost)


def _ladders(asked: PlanRequest, method: Method) -> list[_Ladder]:
    if method == Method.PAIRS:
        shapes = [_Ladder(1, room=asked.flagged or MAX_ARM)]
    elif asked.flagged:
        shapes = [_Ladder(1, flagged=asked.flagged)]
    else:
        # What stopping at the majority saves is spent on controls.
        saving = asked.raters / _judgments_per_case(asked)
        shares = [(1 + share) * saving - 1 for share in CONTROLS_PER_FLAGGED]
        shapes = [_Ladder(share, room=int(MAX_ARM / share)) for share in shares]
    ladders = [ladder for shape in shapes if (ladder := _within_limits(shape, asked, method)).top]
    if not ladders:
        least = _hours(asked, _judgments(asked, method, shapes[0].at(1)))
        raise BadInput(f"The budget does not cover even the smallest round, which takes {least:.3g} hours.")
    return ladders


def _within_limits(ladder: _Ladder, asked: PlanRequest, method: Method) -> _Ladder:
    steps = range(1, ladder.room + 1)
    room = bisect_right(steps, asked.population, key=lambda step: sum(ladder.at(step)))
    budget = asked.hours or float("inf")
    top = bisect_right(steps[:room], budget, key=lambda step: _hours(asked, _judgments(asked, method, ladder.at(step))))
    return replace(ladder, room=room, top=top)


def _progress(guess: Guess, sizes: Sizes, asked: PlanRequest) -> float:
    """How near these sizes come to the power and the width wished for. 1 means that they reach both."""
    shares = [1.0, guess.power(sizes) / asked.power]
    if asked.width:
        shares.append(asked.width / interval_width(guess.method, guess.interval(*sizes)))
    return min(shares)


def _climb(ladder: _Ladder, guess: Guess, asked: PlanRequest) -> int:
    """The first step that will do; failing that, the nearest to it near the top."""
    progress_at = cache(lambda step: _progress(guess, ladder.at(step), asked))
    high = 1
    while high < ladder.top and progress_at(high) < 1:
        high = min(2 * high, ladder.top)
    if progress_at(high) >= 1:
        high = bisect_left(range(high), 1.0, lo=high // 2 + 1, key=progress_at)
    return max(range(max(high - TOOTH, 1), high + 1), key=lambda step: (progress_at(step), -step))


def _merit(guess: Guess, sizes: Sizes, asked: PlanRequest) -> tuple[float, int]:
    return _progress(guess, sizes, asked), -sum(sizes)


def _smallest_detectable(asked: PlanRequest, method: Method, sizes: Sizes) -> Guess:
    """To two decimals. If no effect is large enough, the largest possible."""
    guess: Guess = _PairsGuess(1.0)
    if method == Method.LIST and asked.base_rate:
        guess = _ListGuess(asked.base_rate, min(1 / asked.base_rate, LARGEST_INPUT), asked.raters, asked.error_rate)
    hundredths = range(101 if method == Method.LIST else 51, int(100 * guess.effect))
    found = bisect_left(hundredths, asked.power, key=lambda effect: replace(guess, effect=effect / 100).power(sizes))
    return replace(guess, effect=hundredths[found] / 100) if found < len(hundredths) else guess


def _limit(asked: PlanRequest, ladder: _Ladder) -> str:
    if ladder.top < ladder.room:
        return "the budget of hours"
    if asked.flagged:
        return "the length of the list"
    return "the size of the population" if sum(ladder.at(ladder.room + 1)) > asked.population else "the largest round"


def _judgments(asked: PlanRequest, method: Method, sizes: Sizes) -> int:
    return round(_judgments_per_case(asked) * sum(sizes)) if method == Method.LIST else asked.raters * sizes[0]


def _judgments_per_case(asked: PlanRequest) -> float:
    return judgments_per_case(asked.raters, asked.error_rate) if asked.stop_at_majority else asked.raters


def _hours(asked: PlanRequest, judgments: int) -> float:
    return judgments * asked.minutes / 60


def _design(asked: PlanRequest, guess: Guess, sizes: Sizes) -> Design:
    judgments = _judgments(asked, guess.method, sizes)
    no_hit = (1 - guess.control_rate) ** sizes[1] if isinstance(guess, _ListGuess) else None
    return Design(
        guess.method,
        *sizes,
        power=guess.power(sizes),
        judgments=judgments,
        hours=_hours(asked, judgments),
        effect=guess.effect,
        expected_interval=guess.interval(*sizes),
        chance_of_no_control_hit=no_hit,
        stop_at_majority=asked.stop_at_majority and guess.method == Method.LIST,
    )
