"""Whether a list's ratio hangs on the verdict rule, on one rater, or on the unsettled cases."""

from evaluation.methods.lists.result import Recount, Sensitivity, UnderRule, Unrated, WithoutRater
from evaluation.metrics.both_ways import Verdicts
from evaluation.metrics.proportions import Intervals
from evaluation.metrics.strata import ratio
from evaluation.metrics.tools import Sample
from evaluation.results.sheet import Sheet
from panel.core.protocol import Rule


class Recounts:
    def __init__(self, sheet: Sheet, sample: Sample, verdicts: Verdicts) -> None:
        self.sample = sample
        self.intervals = Intervals(sheet.record.method_version.widens_few_hits)
        self.settled = sheet.settled_verdicts if sheet.record.method_version.counts_both_ways else verdicts
        labels, frozen = sheet.for_everyone, sheet.record.protocol.verdict_rule
        self.by_rule = {rule: sheet.verdicts(labels, rule) for rule in Rule}
        self.without: dict[str, list[WithoutRater]] = {tool: [] for tool in sample.lists}
        for seat in sheet.seats:
            others = sheet.verdicts(labels, frozen, without=seat)
            for tool, rows in self.without.items():
                rows.append(WithoutRater(seat, self._recount(tool, others)))

    def of(self, tool: str) -> Sensitivity:
        return Sensitivity(
            rules=[UnderRule(rule, self._recount(tool, found)) for rule, found in self.by_rule.items()],
            without_rater=self.without[tool],
            unrated=Unrated(
                worst=self._recount(tool, self._filled(tool, listed_are_hits=False)),
                best=self._recount(tool, self._filled(tool, listed_are_hits=True)),
            ),
        )

    def _filled(self, tool: str, *, listed_are_hits: bool) -> Verdicts:
        """Every unsettled case goes the tool's way, or against it."""
        listed = set(self.sample.lists[tool])
        return {
            label: (label in listed) == listed_are_hits if found is None else found
            for label, found in self.settled.items()
        }

    def _recount(self, tool: str, verdicts: Verdicts) -> Recount:
        strata = self.sample.strata(tool, verdicts)
        return Recount(
            flagged=strata.flagged.judged,
            flagged_hits=strata.flagged.hits,
            controls=strata.controls.judged,
            control_hits=strata.controls.hits,
            enrichment_ratio=ratio(strata, self.intervals),
        )
