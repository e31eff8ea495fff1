"""A scenario round: each model against the experts' ratings, beside the counting model."""

from dataclasses import replace

from evaluation.presentation import agreement, fit
from evaluation.presentation.blocks import Result, Section
from evaluation.presentation.numbers import coefficient, figure, percent
from evaluation.presentation.rounds import panel


def _best(result: Result) -> str | None:
    """R² is blind to direction, so a model that runs backwards comes after all that do not."""
    fitted = {
        name: (model["scatter"]["slope"] > 0, model["r_squared"])
        for name, model in result["models"].items()
        if model["r_squared"] is not None
    }
    return max(sorted(fitted), key=lambda name: fitted[name], default=None)


def _follows(model: Result) -> bool:
    return bool(model["r_squared_interval"]["low"]) and model["scatter"]["slope"] > 0


def headline(result: Result) -> str:
    if not result["cases"]:
        return "No scenario was rated, so nothing can be said of any model."
    best, counting = _best(result), (result["baseline"] or {}).get("r_squared")
    baseline = (
        "" if counting is None else f" Counting the indicators accounts for {percent(counting)} of the variation."
    )
    if best is None:
        return agreement.headline(result["agreement"]) + baseline
    models, opening, subject = result["models"], "", best
    if len(models) > 1 and any(map(_follows, models.values())):
        opening, subject = f"Of {len(models)} models, {best} follows the experts most closely. ", "It"
    elif len(models) > 1:
        opening = f"None of the {len(models)} models is shown to follow the experts. "
    return opening + fit.headline(models[best]).replace("The score", subject, 1) + baseline


def summary(result: Result) -> Section:
    reading = "The share of the variation in the experts' ratings that it accounts for."
    models = [*result["models"].items(), *([(fit.COUNTING, result["baseline"])] if result["baseline"] else [])]
    figures = [
        figure(f"R² of {name}", model["r_squared_interval"], reading, coefficient, "scenarios")
        for name, model in models
    ]
    return Section("Summary", headline(result), [*figures, panel.concordance_figure(result)])


def sections(result: Result) -> list[Section]:
    return [
        replace(summary(result), title="The finding"),
        *fit.sections(result),
        panel.agreement_section(result),
        *panel.detail_sections(result),
        panel.flow_section(result),
    ]
