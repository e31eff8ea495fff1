"""A plan in words: what to run, what it costs, and what more hours would buy."""

from typing import TYPE_CHECKING

from evaluation.presentation.blocks import Chart, Figure, Grid, Section
from evaluation.presentation.charts import COLOURS, GREY
from evaluation.presentation.numbers import decimal, interval, percent, rough, whole
from evaluation.shapes.plans import Design, Plan
from panel.core.design import miss_rate
from panel.core.protocol import Method

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROWS = 6


def _is_list(design: Design) -> bool:
    return design.method == Method.LIST


def _sizes(design: Design) -> str:
    if _is_list(design):
        stopping = ", stopping at the majority" if design.stop_at_majority else ""
        return f"a list of {design.flagged:,} picked by the tool and {design.controls:,} picked at random{stopping}"
    return f"{design.flagged:,} pairs"


def _effect(design: Design) -> str:
    value = design.effect
    return f"a ratio of {decimal(value)}" if _is_list(design) else f"a win rate of {percent(value)}"


def _interval(design: Design) -> str:
    return interval(design.expected_interval, rough if _is_list(design) else percent)


def headline(result: Plan) -> str:
    offer = (
        f"{_sizes(result)}: about {rough(result.hours)} expert hours, "
        f"with a chance of {percent(result.power)} of detecting {_effect(result)}."
    )
    if not result.reached:
        wished = percent(result.wishes.power) + (" with so narrow an interval" if result.wishes.width else "")
        return f"A power of {wished} cannot be reached within {result.limit}. The strongest round is {offer}"
    smallest = " A smaller effect would need more hours." if result.effect_is_smallest_detectable else ""
    return f"Rate {offer}{smallest}"


def sections(result: Plan) -> list[Section]:
    return [
        Section("The plan", f"{headline(result)} {result.why}".strip(), _figures(result), _alternative(result)),
        Section(
            "What more hours would buy",
            _assumptions(result),
            grids=[_effort_grid(result)],
            charts=[_power_chart(result), _width_chart(result)],
        ),
    ]


def _figures(result: Plan) -> list[Figure]:
    asked = result.wishes
    figures = [
        Figure("Method", result.method.value),
        Figure("Picked by the tool", whole(result.flagged), reading="The people whom it ranks highest."),
        Figure("Picked at random", whole(result.controls), reading="From everyone else, to compare with."),
        Figure(
            "Power",
            percent(result.power),
            reading=f"The chance that a tool with {_effect(result)} is called better than chance.",
        ),
        Figure(
            "Expert hours",
            decimal(result.hours),
            reading=f"{result.judgments:,} judgments of {decimal(asked.minutes)} min each, "
            f"or {decimal(result.hours / asked.raters)} h a head for a panel of {asked.raters:,}.",
        ),
        Figure("Expected interval", _interval(result), reading="The 95% interval if the counts come out as guessed."),
    ]
    if _is_list(result):
        reading = "The ratio then has only a lower limit. Picking more at random makes this rarer."
        chance = percent(result.chance_of_no_control_hit)
        figures.append(Figure("Chance that nobody picked at random is of interest", chance, reading=reading))
    return figures


def _alternative(result: Plan) -> list[Grid]:
    if not result.alternative:
        return []
    rows = [
        [_sizes(design).capitalize(), _effect(design), percent(design.power), decimal(design.hours)]
        for design in (result, result.alternative)
    ]
    return [Grid("The two methods", ["Round", "To detect", "Power", "Expert hours"], rows)]


def _assumptions(result: Plan) -> str:
    if _is_list(result):
        asked = result.wishes
        assumed = (
            f"This assumes that {percent(asked.base_rate)} of those picked at random are of interest, and that the "
            "ratio holds at each length of list, though a longer list is usually a poorer one."
        )
        if asked.error_rate:
            assumed += (
                f" Each rater is taken to pick {percent(asked.error_rate)} of harmless people and to overlook "
                f"{percent(miss_rate(asked.error_rate))} of the others, so a panel of "
                f"{asked.raters:,} would show a ratio of about {rough(result.expected_interval.value)}."
            )
        if result.stop_at_majority:
            assumed += " A case goes to further raters only while it is undecided, which pays for a larger sample."
        return assumed
    ties = (
        f"This assumes that raters cannot choose in the {percent(result.tie_rate)} of pairs "
        "where both people are of interest or neither is."
        if result.tie_rate
        else "This assumes that each pair is won or lost outright."
    )
    return f"{ties} Stopping early would often save some of these hours."


def _effort_grid(result: Plan) -> Grid:
    curve = result.curve
    spaced = curve[:: -max(len(curve) // ROWS, 1)]
    rows = [
        [
            decimal(design.hours) + (" (the plan)" if design.hours == result.hours else ""),
            whole(design.flagged),
            whole(design.controls),
            percent(design.power),
            _interval(design),
        ]
        for design in curve
        if design in spaced or design.hours == result.hours
    ]
    header = ["Expert hours", "Picked by the tool", "Picked at random", "Power", "Expected interval"]
    return Grid("Effort and power", header, rows)


def _against_hours(axes: "Axes", result: Plan, values: list[float], planned: float) -> None:
    axes.plot([design.hours for design in result.curve], values, color=COLOURS[0])
    axes.plot(result.hours, planned, "D", color=COLOURS[1], label="The plan")
    axes.set_xlabel("Expert hours")
    axes.set_xlim(left=0)
    axes.legend()


def _power_chart(result: Plan) -> Chart:
    def draw(axes: "Axes") -> None:
        axes.axhline(100 * result.wishes.power, color=GREY, linestyle="--", linewidth=1, label="Power wished for")
        _against_hours(axes, result, [100 * design.power for design in result.curve], 100 * result.power)
        axes.set(ylabel="Power (%)", ylim=(0, 102))

    last = result.curve[-1]
    alt = (
        f"Power is {percent(result.power)} at the plan's {rough(result.hours)} expert hours, "
        f"and {percent(last.power)} at {rough(last.hours)}."
    )
    return Chart("power", "Power against effort", alt, draw)


def _width_chart(result: Plan) -> Chart:
    def width(design: Design) -> float:
        return design.width if _is_list(design) else 100 * design.width

    def draw(axes: "Axes") -> None:
        _against_hours(axes, result, [width(design) for design in result.curve], width(result))
        if _is_list(result):
            # The first few cases give limits thousands of times apart, which would flatten the rest.
            axes.set(ylabel="Ratio's upper limit ÷ lower limit", ylim=(1, 4 * width(result)))
        else:
            axes.set(ylabel="Width of the win rate's interval (points)", ylim=(0, None))

    last = result.curve[-1]
    alt = (
        f"The expected interval is {_interval(result)} at the plan's {rough(result.hours)} expert hours, "
        f"and {_interval(last)} at {rough(last.hours)}."
    )
    return Chart("interval-width", "Interval width against effort", alt, draw)
