"""The planner's power beside the share of simulated rounds that the product's own tests call significant."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import hypergeom

from benchmarks.coverage import dentists
from benchmarks.effort.checks import Check
from evaluation.metrics.enrichment import fisher_p
from evaluation.metrics.estimate import ALPHA, Floats
from evaluation.metrics.plan_request import PlanRequest
from evaluation.metrics.planning import plan, power
from evaluation.metrics.win_rate import win_p
from evaluation.shapes.plans import Plan
from panel.core.design import miss_rate
from panel.core.evidence import enough
from panel.core.protocol import Method, Protocol

ROUNDS = 10_000
TOLERANCE = 0.02
LISTS = [(0.02, 24, 0.8), (0.02, 10, 0.8), (0.02, 5, 0.9), (0.005, 20, 0.8), (0.1, 3, 0.8)]


def _check(name: str, stated: float, simulated: float) -> Check:
    return Check(name, f"{stated:.1%} against {simulated:.1%}", "within 2 points", abs(stated - simulated) <= TOLERANCE)


def _significant(rounds: Floats) -> float:
    return float(np.mean([win_p(shares) <= ALPHA for shares in rounds]))


def _erring_panel(rng: np.random.Generator, people: int, rate: float) -> np.ndarray:
    """In each round, how many people the majority of five calls of interest, each rater erring by themselves."""
    of_interest = rng.random((ROUNDS, people)) < rate
    says_yes = np.where(of_interest, 1 - miss_rate(PlanRequest.error_rate), PlanRequest.error_rate)
    return (rng.binomial(5, says_yes) >= 3).sum(axis=1)


def _dentists(rng: np.random.Generator, people: int, rate: float, raters: int) -> np.ndarray:
    """The same for so many of the five dentists, chosen afresh for each case."""
    called = hypergeom.sf(raters // 2, 5, dentists.PATTERNS.sum(axis=1), raters)
    return rng.binomial(people, dentists.chances(rate) @ called, ROUNDS)


def _share_significant(chosen: Plan, flagged_hits: np.ndarray, control_hits: np.ndarray) -> float:
    tables, rounds = np.unique([flagged_hits, control_hits], axis=1, return_counts=True)
    return float(rounds @ (fisher_p(tables[0], chosen.flagged, tables[1], chosen.controls) <= ALPHA) / ROUNDS)


def checks(rng: np.random.Generator) -> Iterator[Check]:
    for base_rate, ratio, wished in LISTS:
        chosen = plan(PlanRequest(5000, base_rate, ratio, power=wished))
        hits = [_erring_panel(rng, *arm) for arm in ((chosen.flagged, base_rate * ratio), (chosen.controls, base_rate))]
        simulated = _share_significant(chosen, *hits)
        name = f"List of {chosen.flagged} + {chosen.controls}, base rate {base_rate}, ratio {ratio}"
        yield _check(name, chosen.power, simulated)

    for raters in (1, 3, 5):
        chosen = plan(PlanRequest(5000, 0.02, 10, raters=raters))
        hits = [_dentists(rng, *arm, raters) for arm in ((chosen.flagged, 0.2), (chosen.controls, 0.02))]
        simulated, name = _share_significant(chosen, *hits), f"{chosen.flagged} + {chosen.controls}, {raters} dentists"
        measured = f"{chosen.power:.1%} against {simulated:.1%}"
        yield Check(name, measured, "at most 2 points too high", chosen.power - simulated <= TOLERANCE)

    for win_rate in (0.65, 0.75):
        chosen = plan(PlanRequest(5000, win_rate=win_rate))
        won = (rng.random((ROUNDS, chosen.flagged)) < win_rate).astype(float)
        yield _check(f"{chosen.flagged} pairs, win rate {win_rate}", chosen.power, _significant(won))

    chosen = plan(PlanRequest(5000, 0.02, 10, method=Method.PAIRS, error_rate=0))
    flagged, control = (rng.random((ROUNDS, chosen.flagged)) < rate for rate in (0.2, 0.02))
    name = f"{chosen.flagged} pairs with ties, base rate 0.02, ratio 10"
    yield _check(name, chosen.power, _significant(0.5 + flagged / 2 - control / 2))

    protocol = Protocol(Method.PAIRS, flagged=40, controls=40, stop_early=True, win_rate=0.75)
    stopped = float(np.mean([enough(shares) for shares in (rng.random((ROUNDS, 40)) < 0.75).tolist()]))
    stated = power(protocol)
    assert stated is not None
    yield _check("Up to 40 pairs that stop early, win rate 0.75", stated, stopped)

    # The plan assumes outright wins. Five raters who each choose by themselves give steadier shares.
    chosen = plan(PlanRequest(5000, win_rate=0.75))
    split = _significant(rng.binomial(5, 0.75, (ROUNDS // 10, chosen.flagged)) / 5)
    yield Check(f"{chosen.flagged} pairs, five independent votes of 0.75", f"{chosen.power:.1%} against {split:.1%}")
