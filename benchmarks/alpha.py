"""Times a bootstrap of Krippendorff's alpha beside a loop over the `krippendorff` package.

Run it as `python -m benchmarks.alpha`. The ratings are generated.
"""

import sys
import time

import krippendorff
import numpy as np

from benchmarks.coverage.panel import Panel
from evaluation.metrics.alpha import krippendorff_alpha, weighted_alphas
from evaluation.metrics.case_bootstrap import DRAWS
from evaluation.metrics.resampling import DEFAULT_SEED, resamples

CASES, RATERS = 2000, 10
TARGET = 20


def main() -> None:
    rng, panel = np.random.default_rng(0), Panel(RATERS, severity=0.3, missing=0.1)
    ratings = panel.lose(rng, panel.rate(rng, panel.risks(rng, CASES)))
    picks = resamples(DEFAULT_SEED, "benchmark", size=CASES, count=DRAWS)

    start = time.process_time()
    looped = [krippendorff.alpha(ratings[pick].T, level_of_measurement="ordinal") for pick in picks]
    theirs = time.process_time() - start

    start = time.process_time()
    counts = np.column_stack([np.bincount(pick, minlength=CASES) for pick in picks]).astype(float)
    _, ordinal, _ = weighted_alphas(ratings, counts)
    same_resamples = time.process_time() - start
    np.testing.assert_allclose(ordinal, looped, rtol=1e-9)

    start = time.process_time()
    krippendorff_alpha(ratings)
    whole = time.process_time() - start

    print("| What is timed | Seconds | Times faster |\n|---|---|---|")
    for name, seconds in [
        (f"`krippendorff`: ordinal alpha on {DRAWS:,} resamples", theirs),
        ("Blind Panel: all three alphas on the same resamples", same_resamples),
        (f"Blind Panel: all three default intervals, {DRAWS:,} draws for each limit", whole),
    ]:
        print(f"| {name} | {seconds:.2f} | {theirs / seconds:.0f} |")
    if theirs / max(same_resamples, whole) < TARGET:
        sys.exit(f"Less than {TARGET} times faster.")


if __name__ == "__main__":
    main()
