"""Two tools against the same known outcomes, in words, with both ROC curves."""

from functools import partial

from evaluation.presentation.blocks import Chart, Figure, Result, Section
from evaluation.presentation.numbers import coefficient, figure, p_value
from evaluation.presentation.roc import auc_figure, describe_curve, draw_roc, sample


def sections(result: Result) -> list[Section]:
    """`names`, if the result has it, holds the two tools' names."""
    first, second = result.get("names", ("Tool A", "Tool B"))
    difference = result["auc_difference"]
    if difference["low"] is None:
        verdict = f"The tools cannot be compared: {difference['reason']}."
    elif difference["low"] <= 0 <= difference["high"]:
        verdict = "Neither tool is shown to rank the cases better than the other."
    else:
        better, worse = (first, second) if difference["value"] > 0 else (second, first)
        verdict = f"“{better}” ranks the cases better than “{worse}”."
    chance = "How often two equally good tools would differ this much, either way."
    figures = [
        auc_figure(f"AUC of {first}", result["auc_a"]),
        auc_figure(f"AUC of {second}", result["auc_b"]),
        figure("Difference in AUC", difference, f"Above 0 favours “{first}”, and below 0 “{second}”.", coefficient),
        Figure(
            "p",
            p_value(result["p"]),
            sample=f"{difference['n']:,} cases",
            reading=f"Undefined: {difference['reason']}." if result["p"] is None else chance,
        ),
    ]
    charts = []
    if result["curve_a"]:
        curves = {
            f"{name}, AUC {coefficient(result[f'auc_{side}']['value'])}": result[f"curve_{side}"]
            for name, side in ((first, "a"), (second, "b"))
        }
        described = " ".join(f"{name}, {describe_curve(curve)}." for name, curve in curves.items())
        alt = f"Hit rate against false-alarm rate for both tools. {described}"
        charts.append(Chart("roc-compared", "ROC curves", alt, partial(draw_roc, curves)))
    return [Section("Two tools compared", f"{verdict} {sample(result)}", figures, charts=charts)]
