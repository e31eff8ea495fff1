"""Times a bootstrap of Krippendorff's alpha beside a loop over the `krippendorff` package.

Run it as `python -m benchmarks.alpha`. The ratings are generated.
"""

import sys

import krippendorff
import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.auc import seconds
from benchmarks.coverage.panel import Panel
from evaluation.metrics.alpha import krippendorff_alpha, weighted_alphas
from evaluation.metrics.case_bootstrap import BATCH, DRAWS, Floats
from evaluation.metrics.resampling import DEFAULT_SEED, resamples

CASES, RATERS = 2000, 10
BATCHES = CASES * DRAWS // BATCH
REPEATS = 5
TARGET = 20


def main() -> None:
    rng, panel = np.random.default_rng(0), Panel(RATERS, severity=0.3, missing=0.1)
    ratings = panel.lose(rng, panel.rate(rng, panel.risks(rng, CASES)))
    picks = resamples(DEFAULT_SEED, "benchmark", size=CASES, count=DRAWS)

    def looped() -> list[float]:
        return [krippendorff.alpha(ratings[pick].T, level_of_measurement="ordinal") for pick in picks]

    def weighted() -> Floats:
        counts = np.array([np.bincount(pick, minlength=CASES) for pick in picks], dtype=float)
        return np.concatenate([weighted_alphas(ratings, batch.T)[1] for batch in np.array_split(counts, BATCHES)])

    np.testing.assert_allclose(weighted(), looped(), rtol=1e-9)
    contenders = looped, weighted, lambda: krippendorff_alpha(ratings, seed=rng.bytes(8))
    theirs, same_resamples, whole = np.median([[seconds(run) for run in contenders] for _ in range(REPEATS)], axis=0)

    print("| What is timed | Seconds | Times faster |\n|---|---|---|")
    for name, taken in [
        (f"`krippendorff`: ordinal alpha on {DRAWS:,} resamples", theirs),
        ("Blind Panel: all three alphas on the same resamples", same_resamples),
        (f"Blind Panel: all three default intervals, {DRAWS:,} draws for each limit", whole),
    ]:
        print(f"| {name} | {taken:.3f} | {theirs / taken:.0f} |")
    if theirs / max(same_resamples, whole) < TARGET:
        sys.exit(f"Less than {TARGET} times faster.")


if __name__ == "__main__":
    # One thread each: idle BLAS threads spin, and would be counted as processor time.
    with threadpool_limits(1):
        main()
