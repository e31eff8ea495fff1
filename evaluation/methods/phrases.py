"""Sentences that the openings of several methods share."""

from evaluation.metrics.estimate import Estimate
from evaluation.presentation.agreement import RELIABLE, TENTATIVE
from evaluation.presentation.numbers import counted, mid_sentence
from evaluation.shapes.findings import Conclusion, PanelWork

_AGAINST_CHANCE = {
    Conclusion.BETTER: "{} picks better than chance.",
    Conclusion.NOT_PROVEN: "{} is not proven to pick better than chance.",
    Conclusion.WORSE: "{} picks worse than chance.",
}
LUCK = {
    Conclusion.BETTER: "Luck is very unlikely to explain this.",
    Conclusion.NOT_PROVEN: "Luck alone could give this result, though a small gain is not ruled out.",
    Conclusion.WORSE: "Luck is very unlikely to explain this.",
    Conclusion.NOT_SETTLED: "Not sure at all: the missing answers could tip it either way.",
}
# What to do with a tool that is not shown to work. What to do with one that is depends on the method.
NEXT_STEPS = {
    Conclusion.NOT_PROVEN: "Do not rely on it. If you still expect it to work, test it in a larger round.",
    Conclusion.WORSE: "Do not use it. Check whether its scores were loaded the wrong way round.",
    Conclusion.NOT_SETTLED: "Decide nothing. This round is closed, so run another, and let the panel finish it.",
}


def against_chance(tool: str, conclusion: Conclusion) -> str:
    if conclusion == Conclusion.NOT_SETTLED:
        return f"It is not settled whether {mid_sentence(tool)} picks better than chance."
    return _AGAINST_CHANCE[conclusion].format(tool)


def who_judged(work: PanelWork, item: str, rater: str, agreement: Estimate | None) -> str:
    """Such as "Each case was judged by 3 to 5 experts, who agreed closely." """
    sizes = [size for size, items in enumerate(work.judged_by) if size and items]
    if not sizes:
        return ""
    panel = counted(sizes[-1], rater)
    if len(sizes) > 1:
        panel = f"{sizes[0]} to {panel}"
    opening = f"Each {item} that was judged went to" if work.judged_by[0] else f"Each {item} was judged by"
    agreed = _agreed(agreement) if agreement and sizes[-1] > 1 else ""
    if not agreed:
        return f"{opening} {panel}."
    if sizes[0] == 1:
        return f"{opening} {panel}. Where there were several, they {agreed}."
    return f"{opening} {panel}, who {agreed}."


def _agreed(agreement: Estimate) -> str:
    if agreement.value is None or agreement.low is None:
        return ""
    if agreement.low <= 0 and agreement.numbers[2] >= TENTATIVE:
        return "agreed to an unclear degree"
    if agreement.low <= 0:
        return "may agree no more than by chance"
    if agreement.value >= RELIABLE:
        return "agreed closely"
    return "agreed fairly well" if agreement.value >= TENTATIVE else "agreed only loosely"


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
