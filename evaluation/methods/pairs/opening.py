"""How the result of a round of pairs opens."""

from evaluation.methods.pairs.result import PairsResult
from evaluation.methods.phrases import LUCK, NEXT_STEPS, against_chance, sentences, who_judged
from evaluation.metrics.estimate import Estimate
from evaluation.presentation.numbers import counted, mid_sentence
from evaluation.presentation.opening import Opening
from evaluation.presentation.picture import Picture, Row
from evaluation.presentation.plain_numbers import Percentages, per_cent
from evaluation.shapes.findings import Conclusion

NOT_MEASURED = "This round cannot tell how many people it finds or misses. Pairs show only whether it beats chance."
NEXT_IF_BETTER = "Before you rely on it, have people judged one by one, to learn how many it misses."
STOPPED_EARLY = "The round stopped as soon as the tool was clearly ahead, which makes its share look a little high."


def opening(result: PairsResult, rater: str) -> Opening:
    finding, shares = result.finding, result.finding.shares
    settled = not finding.panel.unsettled.total
    rows = [
        _row(f"The one picked by {mid_sentence(result.tool)}", shares.flagged, settled),
        _row("The one picked at random", shares.control, settled),
        _row("Could not choose", shares.tie, settled),
    ]
    # Not Krippendorff's alpha, which runs low whenever a good tool wins nearly every pair.
    judges = who_judged(finding.panel, "pair", rater, result.wins.agreement.gwet_ac1)
    stopped = finding.conclusion == Conclusion.BETTER and result.not_reached
    return Opening(
        tool=result.tool,
        conclusion=finding.conclusion,
        verdict=against_chance(result.tool, finding.conclusion),
        evidence=_evidence(result, rater, rows),
        finds_and_misses=NOT_MEASURED,
        how_sure=sentences(_luck(result), judges),
        next_step=NEXT_STEPS.get(finding.conclusion, NEXT_IF_BETTER),
        picture=Picture("Who was the more concerning of two", rows, "Pale: what is still possible."),
        caveats=[STOPPED_EARLY] if stopped else [],
    )


def _row(label: str, share: Estimate, settled: bool) -> Row:
    if settled and share.value is not None:
        return Row(label, per_cent(share.value), share.value, share.value)
    limits = Percentages.of(share)
    return Row(label, str(limits), limits.low / 100, limits.high / 100)


def _evidence(result: PairsResult, rater: str, rows: list[Row]) -> str:
    judged = result.finding.shares.flagged.n
    if not judged:
        return ""
    flagged, control, tie = (row.written for row in rows)
    ties = "" if tie == "0%" else f" They could not choose {tie} of the time."
    return (
        f"The {rater}s compared {counted(judged, 'pair')}: one of its people beside one picked at random. "
        f"They found its person the more concerning {flagged} of the time, and the other {control}.{ties}"
    )


def _luck(result: PairsResult) -> str:
    if result.finding.conclusion == Conclusion.NOT_PROVEN and not result.finding.win_rate.numbers[2] < 2 / 3:
        return "Luck alone could give this result. The pairs are too few to rule out that it works, either."
    return LUCK[result.finding.conclusion]
