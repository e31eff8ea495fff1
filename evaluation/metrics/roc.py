"""A tool's scores against known outcomes: the ROC and precision–recall curves (paper, II.C and Figure 4)."""

import numpy as np
from numpy.typing import ArrayLike

from evaluation.metrics.auc import Group, Interval, auc_of, groups, why_undefined
from evaluation.metrics.decision import decision, precision
from evaluation.metrics.estimate import Estimate
from evaluation.shapes.detection import Curve, Roc

CURVE_POINTS = 300


def roc(
    scores: ArrayLike,
    outcomes: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    threshold: float | None = None,
    interval: Interval = "default",
) -> Roc:
    """Scores against known outcomes: the ROC and precision–recall curves, their summaries, and one decision.

    Parameters
    ----------
    scores, outcomes, weights, interval
        As for `auc`.
    threshold : float, optional
        Also judge the decision to call a case positive at this score or more.

    Returns
    -------
    Roc
        Its curve has at most 300 points. Its `decision` has the confusion matrix, the rates, d′ and the criterion.

    Notes
    -----
    With hit rate H and false-alarm rate F, d′ = z(H) − z(F) and the criterion is −(z(H) + z(F))/2. Their limits are
    MOVER's on the rates' limits. Where a rate is 0 or 1, both add half a case to every cell, are marked `corrected`,
    and have an interval that is open on one side.

    References
    ----------
    Greitzer and Ferryman, section II.C.

    Examples
    --------
    Hanley and McNeil's (1982) Table I, cut at "probably abnormal":

    >>> scores = np.repeat([1, 2, 3, 4, 5] * 2, [33, 6, 6, 11, 2, 3, 2, 2, 11, 33])
    >>> found = roc(scores, np.repeat([False, True], [58, 51]), threshold=4)
    >>> found.decision.confusion
    Confusion(tp=44.0, fp=13.0, fn=7.0, tn=45.0)
    >>> round(found.decision.d_prime, 2)
    1.85
    """
    positives, negatives = groups(scores, outcomes, weights)
    total = positives.total + negatives.total
    return Roc(
        positives=len(positives.scores),
        negatives=len(negatives.scores),
        weighted=any(bool((group.weights != 1).any()) for group in (positives, negatives)),
        base_rate=positives.total / total if total else None,
        auc=auc_of(positives, negatives, interval),
        average_precision=average_precision(positives, negatives),
        curve=curve(positives, negatives),
        decision=None if threshold is None else decision(positives, negatives, threshold, interval),
    )


def average_precision(positives: Group, negatives: Group) -> Estimate:
    """The mean, over the positives, of the precision at each one's score: no interpolation."""
    n = len(positives.scores)
    if reason := why_undefined(positives, negatives):
        return Estimate.undefined(reason, n)
    hits, alarms = positives.weight_from(positives.scores), negatives.weight_from(positives.scores)
    value = min(positives.mean(hits / (hits + alarms)), 1.0)
    # Each positive counts towards its own precision, which flatters a small sample, so the lower limit leaves it out.
    others = np.maximum(hits - positives.weights, 0)
    modest = positives.mean(
        np.divide(others, others + alarms, out=np.zeros(n), where=others > 1e-9 * positives.weights)
    )
    # A mean of shares varies about as much as a proportion of as many cases (Boyd, Eng and Page, 2013).
    lower, upper = (
        precision(share * positives.total, (1 - share) * positives.total, positives, negatives)
        for share in (min(modest, value), value)
    )
    return Estimate(value, lower.low, upper.high, n, "Wilson, leaving each positive out")


def curve(positives: Group, negatives: Group) -> Curve | None:
    if why_undefined(positives, negatives):
        return None
    thresholds = np.union1d(positives.scores, negatives.scores)[::-1]
    hits, alarms = positives.weight_from(thresholds), negatives.weight_from(thresholds)
    hit_rate, false_alarm_rate = hits / hits[-1], alarms / alarms[-1]
    kept = np.arange(len(thresholds))
    if len(kept) > CURVE_POINTS:
        # Even steps along each axis, keeping the point before each step too, so that corners stay sharp.
        steps = np.linspace(0, 1, CURVE_POINTS // 4)
        after = np.concatenate([np.searchsorted(rate, steps) for rate in (hit_rate, false_alarm_rate)])
        kept = np.union1d(after, np.maximum(after - 1, 0))
    return Curve(thresholds[kept], false_alarm_rate[kept], hit_rate[kept], (hits / (hits + alarms))[kept])
