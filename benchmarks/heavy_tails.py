"""Nelson's lesson on generated data: more features overfit a Gaussian model, but not a heavy-tailed one.

Run it with `python -m benchmarks.heavy_tails`.
"""

import numpy as np
from scipy.special import softmax
from scipy.stats import norm, t

from evaluation.metrics.risk_profile import NEUTRAL, Forecasts

FEATURES = (2, 4, 6, 8, 10)
# The distance between the two classes on each feature, in standard deviations. The best features come first.
SEPARATION = np.linspace(1.2, 0.3, max(FEATURES))
TRAINING_CASES, TEST_CASES, REPEATS = 8, 100, 400
MODELS = {"Gaussian": norm(), "Heavy-tailed": t(3)}


def simulate() -> dict[str, dict[int, Forecasts]]:
    """Each model's forecasts by number of features. Both models estimate the same means and deviations."""
    rng = np.random.default_rng(2014)
    centres = np.stack([np.zeros_like(SEPARATION), SEPARATION])
    training = centres + rng.standard_normal((REPEATS, TRAINING_CASES, *centres.shape))
    mean, sd = training.mean(axis=1, keepdims=True), training.std(axis=1, ddof=1, keepdims=True)
    truth = rng.integers(2, size=(REPEATS, TEST_CASES))
    tests = centres[truth] + rng.standard_normal((REPEATS, TEST_CASES, len(SEPARATION)))
    forecasts = {}
    for name, density in MODELS.items():
        # By repeat, case, class and feature.
        evidence = density.logpdf((tests[:, :, None] - mean) / sd) - np.log(sd)
        forecasts[name] = {
            count: Forecasts.of(softmax(evidence[..., :count].sum(axis=-1), axis=-1).reshape(-1, 2), truth.ravel())
            for count in FEATURES
        }
    return forecasts


def main() -> None:
    forecasts = simulate()
    header = ["Features", *(f"{name}: {kind} accuracy" for name in MODELS for kind in ("decision", "probability"))]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for count in FEATURES:
        models = [forecasts[name][count] for name in MODELS]
        cells = [f"{model.right.mean():.3f} | {model.generalised_mean(NEUTRAL).value:.3f}" for model in models]
        print(f"| {count} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
