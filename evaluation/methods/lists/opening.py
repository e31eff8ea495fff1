"""How a list's result opens, for one tool or several."""

import math

from evaluation.methods.lists.result import ListFinding, ListResult, Money, Picked, ToolFinding
from evaluation.methods.phrases import LUCK, NEXT_STEPS, against_chance, sentences, who_judged
from evaluation.metrics.estimate import Estimate
from evaluation.presentation.lengths import advice
from evaluation.presentation.numbers import counted, mid_sentence, people
from evaluation.presentation.opening import Opening
from evaluation.presentation.picture import Picture, Row
from evaluation.presentation.plain_numbers import Percentages, down, listed, span, two_figures, up
from evaluation.shapes.findings import Conclusion
from evaluation.shapes.lengths import Lengths
from evaluation.shapes.lists import HITS_FOR_A_POINT
from panel.core.protocol import Rule

WHOM = "of the people whom this panel would pick"


def opening(result: ListResult, rater: str) -> Opening:
    finding, first = result.finding, result.finding.first
    rivals = [finding.tools[tool.tool] for tool in result.ranked_tools if tool.tool != first.tool]
    judges = who_judged(finding.panel, "case", rater, _agreement(result))
    return Opening(
        tool=first.tool,
        conclusion=first.conclusion,
        verdict=_verdict(finding, rivals),
        evidence=sentences(_counts(first, rater, named=bool(rivals)), _reviews(first), _standing(finding, rivals)),
        finds_and_misses=sentences(_reach(first, first.tool if rivals else "It"), _worth(first)),
        how_sure=sentences(_luck(first, rivals), judges, _mistakes(first)),
        next_step=_next_step(finding, rivals, result.only.lengths if result.only else None),
        picture=Picture(
            "People whom the panel would look closer at",
            [
                *(_row(f"Picked by {mid_sentence(tool.tool)}", tool.flagged) for tool in (first, *rivals)),
                *([_row("Sampled from its next ranks", first.band)] if first.band else []),
                _row("Picked at random", first.controls),
            ],
        ),
    )


def _agreement(result: ListResult) -> Estimate | None:
    """On the answer that the verdicts rest on."""
    if result.agreement is None:
        return None
    if result.verdict_rule == Rule.MEAN or result.agreement.yes_or_no is None:
        return result.agreement.overall.krippendorff_alpha.ordinal
    return result.agreement.yes_or_no.fleiss_kappa


def _close_rivals(finding: ListFinding, rivals: list[ToolFinding]) -> list[str]:
    return [rival.tool for rival in rivals if rival.tool not in (finding.better_than or [])]


def _verdict(finding: ListFinding, rivals: list[ToolFinding]) -> str:
    first, tools = finding.first, len(rivals) + 1
    if rivals and first.conclusion == Conclusion.BETTER:
        if _close_rivals(finding, rivals):
            return f"{first.tool} picks better than chance, but is not proven the best of the {tools} tools."
        return f"{first.tool} picks better than chance, and is the best of the {tools} tools."
    conclusions = {tool.conclusion for tool in (first, *rivals)}
    if rivals and conclusions <= {Conclusion.NOT_PROVEN, Conclusion.WORSE}:
        return f"None of the {tools} tools is proven to pick better than chance."
    subject = f"{first.tool}, the leader among {tools} tools," if rivals else first.tool
    return against_chance(subject, first.conclusion)


def _picked(picked: Picked) -> str:
    if picked.at_least == picked.at_most:
        return f"{picked.at_least:,}"
    return f"{picked.at_least:,} to {picked.at_most:,}"


def _counts(tool: ToolFinding, rater: str, *, named: bool) -> str:
    if tool.panel.judged_by[0] == tool.panel.items:
        return ""
    whose = f"the {people(tool.flagged.drawn)} picked by {tool.tool}" if named else f"its {people(tool.flagged.drawn)}"
    return (
        f"The {rater}s would look closer at {_picked(tool.flagged)} of {whose}, "
        f"and at {_picked(tool.controls)} of {tool.controls.drawn:,} picked at random."
    )


def _reviews(tool: ToolFinding) -> str:
    with_it, without = tool.reviews_per_find, tool.reviews_per_find_at_random
    if tool.conclusion != Conclusion.BETTER or with_it.value is None or without.value is None:
        return ""
    exact = tool.flagged.at_least == tool.flagged.at_most >= HITS_FOR_A_POINT
    reviews = f"about {two_figures(with_it.value)}" if exact else span(with_it)
    against = span(without) if tool.range_only else f"about {two_figures(without.value)}"
    return f"That is {reviews} review{'' if reviews == 'about 1' else 's'} for each find, against {against} without it."


def _standing(finding: ListFinding, rivals: list[ToolFinding]) -> str:
    if finding.conclusion != Conclusion.BETTER or not _close_rivals(finding, rivals):
        return ""
    pending = finding.not_settled_against or []
    level = [name for name in _close_rivals(finding, rivals) if name not in pending]
    said = []
    if finding.better_than:
        said.append(f"It beats {listed(finding.better_than)}.")
    if level:
        said.append(f"This round cannot tell it apart from {listed(level, 'or')}.")
    if pending:
        said.append(f"Whether it beats {listed(pending, 'or')} is not settled.")
    return " ".join(said)


def _reach(tool: ToolFinding, subject: str) -> str:
    finds = Percentages.of(tool.recall)
    if not finds.known:
        return "This round cannot tell how many people it finds or misses."
    share = round(100 * (tool.recall.value or 0))
    if not tool.range_only and 0 < share < 100:
        return f"{subject} finds about {share}% {WHOM}, and misses about {100 - share}% (it could be {finds.rest})."
    if finds.high < 50:
        return f"{subject} misses most {WHOM}: {finds.rest}. It finds {finds}."
    if finds.high == 100:
        return f"{subject} finds {finds} {WHOM}, and may miss as many as {finds.rest.high}%."
    return f"{subject} finds {finds} {WHOM}, and misses {finds.rest}."


def _worth(tool: ToolFinding) -> str:
    money = tool.money
    if money is None:
        return ""
    price = f"its price of {_sum(f'{money.tool_price:,.0f}', money)} for {counted(money.months, 'month')}"
    if tool.conclusion != Conclusion.BETTER or money.saving.low is None:
        return f"No saving is proven to set against {price}."
    _, low, high = money.saving.numbers
    if high < 0:
        loss = f"{two_figures(-high, down)} to {two_figures(-low, up)}"
        return f"The reviews that it saves do not cover {price}: the loss is {_sum(loss, money)}."
    if low <= 0:
        loss = f"it could lose {_sum(two_figures(-low, up), money)}"
        gain = "" if math.isinf(high) else f", or save {two_figures(high, down)}"
        return f"The reviews that it saves may not cover {price}: {loss}{gain}."
    return f"After {price}, the reviews that it saves are worth {_sum(span(money.saving), money)}."


def _sum(amount: str, money: Money) -> str:
    return f"{amount} {money.currency}".strip()


def _luck(tool: ToolFinding, rivals: list[ToolFinding]) -> str:
    if tool.conclusion == Conclusion.NOT_PROVEN and rivals:
        return f"Luck alone could put one of {len(rivals) + 1} tools this far ahead, though a gain is not ruled out."
    # A round with few finds leaves room for much more than a small gain.
    if tool.conclusion == Conclusion.NOT_PROVEN and not tool.enrichment_ratio.numbers[2] < 2:
        return "Luck alone could give these counts. They are too few to rule out that it works, either."
    return LUCK[tool.conclusion]


def _mistakes(tool: ToolFinding) -> str:
    if tool.conclusion != Conclusion.BETTER:
        return ""
    return "A panel's own mistakes make a tool seem to miss more."


def _next_step(finding: ListFinding, rivals: list[ToolFinding], lengths: Lengths | None) -> str:
    first = finding.first
    if first.conclusion != Conclusion.BETTER:
        if rivals and first.conclusion == Conclusion.NOT_PROVEN:
            return "Do not rely on any of them. If you still expect one to work, test it alone in a larger round."
        return NEXT_STEPS[first.conclusion]
    if first.money and first.money.saving.numbers[2] < 0:
        return "It works, but does not pay for itself in reviews saved. Weigh its price against what it finds."
    if _close_rivals(finding, rivals):
        return "Choose among the close ones on price and fit, or test them on longer lists. Keep other safeguards."
    if lengths:
        return f"{advice(lengths)} A place on it is no proof against anyone. Keep other safeguards."
    return "Use it to choose whom to review first, never as proof against anyone. Keep other safeguards."


def _row(label: str, picked: Picked) -> Row:
    drawn = picked.drawn
    return Row(label, f"{_picked(picked)} of {drawn:,}", picked.at_least / drawn, picked.at_most / drawn, drawn)
