"""Times the AUC of a million generated scores beside scikit-learn's: `python -m benchmarks.auc`."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

from evaluation.metrics.auc import auc

SCORES = 1_000_000
REPEATS = 7
TARGET = 4


def seconds(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return time.process_time() - start


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Scores | Positives | Blind Panel, with interval | scikit-learn | Times faster |\n|---|---|---|---|---|")
    gains = []
    for name, decimals, share in [("Distinct", 15, 0.02), ("Distinct", 15, 0.5), ("Two decimals", 2, 0.02)]:
        outcomes = rng.random(SCORES) < share
        scores = (rng.standard_normal(SCORES) + outcomes).round(decimals)
        np.testing.assert_allclose(auc(scores, outcomes).value or 0, roc_auc_score(outcomes, scores), rtol=1e-12)
        contenders = partial(auc, scores, outcomes), partial(roc_auc_score, outcomes, scores)
        ours, theirs = np.median([[seconds(run) for run in contenders] for _ in range(REPEATS)], axis=0)
        gains.append(theirs / ours)
        print(f"| {name} | {share:.0%} | {1000 * ours:.0f} ms | {1000 * theirs:.0f} ms | {gains[-1]:.1f} |")
    if min(gains) < TARGET:
        sys.exit(f"Less than {TARGET} times faster.")


if __name__ == "__main__":
    main()
