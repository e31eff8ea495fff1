"""Many scenarios' scatter plots, with the points that would overlap put together."""

from collections import Counter

from evaluation.shapes.json import Json

MOST_SCENARIOS = 300
# Points move by at most half of one such step along the scores, and half of one along the mean rating.
SCORE_STEPS, MEAN_STEP = 60, 0.25


def abridged(result: Json) -> Json:
    models = {name: _with_fewer_points(fit) for name, fit in result["models"].items()}
    return result | {"models": models, "baseline": result["baseline"] and _with_fewer_points(result["baseline"])}


def _with_fewer_points(fit: Json) -> Json:
    scatter = fit["scatter"]
    if len(scatter["means"]) <= MOST_SCENARIOS:
        return fit
    scores = {score for score, _ in scatter["means"]}
    places = {score: score for score in scores}
    if len(scores) > SCORE_STEPS:
        least, most = min(scores), max(scores)
        for score in scores:
            share = round((score - least) / (most - least) * SCORE_STEPS) / SCORE_STEPS
            places[score] = least * (1 - share) + most * share
    counts: Counter[tuple[float, float]] = Counter()
    for score, rating, count in scatter["points"]:
        counts[places[score], rating] += count
    points = [[*spot, count] for spot, count in counts.items()]
    means = {(places[score], round(mean / MEAN_STEP) * MEAN_STEP) for score, mean in scatter["means"]}
    return fit | {"scatter": scatter | {"points": points, "means": sorted(means)}}
