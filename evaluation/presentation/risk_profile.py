"""A Risk Profile in words, with its curve and a calibration plot."""

from functools import partial
from typing import TYPE_CHECKING

from evaluation.presentation.blocks import Chart, Grid, Result, Section
from evaluation.presentation.charts import COLOURS, GREY, MARKERS
from evaluation.presentation.numbers import coefficient, decimal, figure, in_cell, percent, whole
from evaluation.presentation.roc import left_out, share_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each named mean, with its κ and its reading.
MEANS = {
    "decisiveness": (1, "Is there enough certainty to decide? The plain mean (κ = 1), which forgives bad misses."),
    "accuracy": (0, "Are the probabilities honest? The geometric mean (κ = 0): the average probability of the truth."),
    "robustness": (-2 / 3, "How bad are the worst misses? The mean at κ = −2/3, which they dominate."),
}


def sections(result: Result) -> list[Section]:
    fusion = [_fusion(result)] if "fusion" in result else []
    return [_profile(result), *fusion, _calibration(result), _information(result)]


def _profile(result: Result) -> Section:
    # Where one class is rare, a useless forecast scores near 1 too.
    lead = (
        "Means of the probability that the forecasts gave to what happened. 1 is perfect. Their accuracy is "
        f"{coefficient(result['accuracy'])}; knowing only how often each class occurs would give "
        f"{coefficient(result['information']['entropy']['value'])}.{left_out(result)}"
    )
    if result["zeros"]:
        lead += (
            f" In {result['zeros']:,} of {result['n']:,} cases what happened had been given a probability of 0, "
            "which makes accuracy and robustness 0. If that comes from rounding, use the unrounded probabilities."
        )
    worst = 1 if result["classes"] == 2 else 2
    figures = [
        *(figure(key.capitalize(), result[f"{key}_interval"], text, coefficient) for key, (_, text) in MEANS.items()),
        figure(
            "Average uncertainty",
            result["average_uncertainty"],
            "The accuracy that the forecasts claim for themselves. An accuracy well below it shows overconfidence.",
            coefficient,
        ),
        figure(
            "Brier score",
            result["brier_interval"],
            f"The mean squared error of the probabilities: 0 is perfect, and {worst} is the worst.",
            coefficient,
        ),
        figure("Decision accuracy", result["decision_accuracy"], "How often the likeliest class happened.", percent),
    ]
    means = ", ".join(f"{key} {coefficient(result[key])}" for key in reversed(MEANS))
    alt = (
        f"The mean probability given to the truth as the risk bias κ rises from −1 to 1, with its 95% band: {means}. "
        f"The forecasts claim an accuracy of {coefficient(result['average_uncertainty']['value'])}."
    )
    chart = Chart("risk-profile", "Risk Profile", alt, partial(_draw_profile, result))
    return Section("Risk Profile", lead, figures, charts=[chart])


def _fusion(result: Result) -> Section:
    fused = {key: result[f"{key}_interval"] for key in MEANS}
    rows = [
        [name, *(in_cell(means[key], coefficient) for key in MEANS)]
        for name, means in [*result["fusion"]["forecasts"].items(), ("Fused", fused)]
    ]
    lead = (
        f"The forecasts were fused by their generalised mean of power {decimal(result['fusion']['power'])}. "
        "All other results are those of the fused forecast."
    )
    header = ["Forecast", *(key.capitalize() for key in MEANS)]
    return Section("Fusion", lead, grids=[Grid("Each forecast, with 95% intervals", header, rows)])


def _calibration(result: Result) -> Section:
    bins = result["calibration"]
    rows = [
        [
            f"{percent(part['start'])} to {percent(part['end'])}",
            whole(part["observed"]["n"]),
            percent(part["forecast"]),
            in_cell(part["observed"], percent),
        ]
        for part in bins
    ]
    event = "the outcome" if result["classes"] == 2 else "each case's likeliest class"
    grid = Grid(f"Forecasts of {event}", ["Forecast", "Cases", "Mean forecast", "Happened (95% interval)"], rows)
    pairs = "; ".join(f"{percent(part['forecast'])} against {percent(part['observed']['value'])}" for part in bins)
    alt = f"The mean forecast against how often it came true, in bands of 10%: {pairs}."
    chart = Chart("calibration", "Calibration", alt, partial(_draw_calibration, bins))
    lead = "Of the cases that a calibrated tool gives 30%, about 30% come true."
    return Section("Calibration", lead, grids=[grid], charts=[chart])


def _information(result: Result) -> Section:
    readings = {
        "entropy": "The accuracy of a forecaster who knows only how often each class occurs. A useful tool beats it.",
        "cross_entropy": "The accuracy of giving every case the tool's mean forecast.",
        "divergence": "Cross-entropy over entropy. It is 1 when the mean forecast matches how often each class occurs.",
    }
    figures = [
        figure(key.replace("_", "-").capitalize(), result["information"][key], reading, coefficient)
        for key, reading in readings.items()
    ]
    keys = ("generalised_mean", "average_uncertainty", "surprisal_unit_slope", "surprisal_unit_area")
    rows = [
        [
            decimal(point["kappa"]),
            *("infinite" if point[k]["value"] == "inf" else in_cell(point[k], coefficient) for k in keys),
        ]
        for point in result["points"]
    ]
    grid = Grid(
        "Coupled surprisal, with 95% intervals",
        ["κ", "Generalised mean", "Claimed", "Surprisal, unit slope", "Surprisal, unit area"],
        rows,
        "Surprisal is the mean cost of the forecasts, so lower is better. At κ = 0 it is the log loss, in nats.",
    )
    return Section("Information", "Information measures, put on the scale of probabilities.", figures, [grid])


def _draw_profile(result: Result, axes: "Axes") -> None:
    curve = result["curve"]
    axes.plot(curve["kappa"], curve["value"], color=COLOURS[0], label="Achieved, with 95% band")
    axes.fill_between(curve["kappa"], curve["low"], curve["high"], color=COLOURS[0], alpha=0.15, linewidth=0)
    axes.plot(curve["kappa"], curve["claimed"], color=GREY, linestyle="--", linewidth=1.2, label="Claimed")
    for place, (key, (kappa, _)) in enumerate(MEANS.items(), 1):
        label = f"{key.capitalize()} {coefficient(result[key])}"
        axes.plot(kappa, result[key], MARKERS[place], color=COLOURS[place], markersize=8, label=label)
    axes.set(ylim=(-0.02, 1.02), xlabel="Risk bias κ, from robust to decisive", ylabel="Mean probability of the truth")
    axes.legend(loc="best")


def _draw_calibration(bins: list[Result], axes: "Axes") -> None:
    forecast = [part["forecast"] for part in bins]
    value, low, high = ([part["observed"][key] for part in bins] for key in ("value", "low", "high"))
    axes.vlines(forecast, low, high, color=COLOURS[0], linewidth=1.2)
    axes.plot(forecast, value, "o", color=COLOURS[0], label="Observed, with 95% interval")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1.2, label="Calibrated")
    share_axes(axes, "Mean forecast", "Came true")
    axes.legend(loc="best")
