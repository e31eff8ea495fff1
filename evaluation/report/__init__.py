"""A closed round's report. The page and the PDF are both made from the one description that `report_of` gives."""

from django.utils import timezone

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from evaluation.downloads.files import File, hand_out
from evaluation.findings import cases_of, results_to_show
from evaluation.groups import wording as by_group
from evaluation.groups.stored import tables_for
from evaluation.methods import read_result
from evaluation.openings import opening_of
from evaluation.outcomes import wording as against_outcomes
from evaluation.outcomes.stored import known_outcomes
from evaluation.presentation import rounds
from evaluation.presentation.blocks import Section
from evaluation.report import people, protocol
from evaluation.report.basis import basis
from evaluation.report.departures import departures_of, departures_part
from evaluation.report.description import Part, Report, day
from evaluation.report.flow import flow_part
from evaluation.report.pdf import typeset
from evaluation.report.summaries import summary_parts
from evaluation.report.trend import trend_parts
from panel.cases.caveats import caveats_of
from panel.models import Round, State
from panel.rounds import closed
from panel.studies.retention import REPORT

__all__ = ["Report", "report_of", "report_pdf"]

SOURCE = (
    "The measures follow Greitzer and Ferryman, “Methods and Metrics for Evaluating Analytic Insider Threat Tools”, "
    "called “the paper” below. A 95% interval is the range of true values that the data leave plausible."
)


def report_of(actor: Actor, round: Round) -> Report:
    closed.require_closed(actor, round, Can.SEE_REPORT)
    stored, departures = results_to_show(actor, round), departures_of(actor, round)
    method, result = read_result(stored)
    history = [(other, results_to_show(actor, other)) for other in actor.study.rounds.filter(state=State.CLOSED)]
    groups = tables_for(actor, round)
    return Report(
        title=method.title(round.protocol),
        study=actor.study.name,
        dateline=f"{round} · closed {day(round.ended_at)} · report of {day(timezone.now())}",
        simulated=actor.study.simulated,
        opening=opening_of(actor, round),
        caveats=[caveat.text for caveat in caveats_of(round)],
        limits=list(method.limits),
        basis=basis(round, result, departures),
        parts=[
            protocol.protocol_part(round),
            flow_part(round, result, cases_of(actor, round)),
            people.panel_part(actor, round),
            people.sight_part(round),
            *summary_parts(round),
            *([Part(by_group.answer(groups))] if groups else []),
            *trend_parts(history),
            departures_part(departures),
            Part(Section("Appendix: every measure", SOURCE), subsections=rounds.sections(stored)),
            *_outcome_parts(actor, round),
            *([Part(Section("Appendix: by group"), subsections=by_group.sections(groups))] if groups else []),
        ],
    )


def _outcome_parts(actor: Actor, round: Round) -> list[Part]:
    if not round.protocol.draws_people or not (result := known_outcomes(actor, round)).tools:
        return []
    caveat = "These are the outcomes as loaded today, and the bundle does not cover them."
    lead = f"{against_outcomes.headline(result)} {caveat}"
    return [Part(Section("Appendix: known outcomes", lead), subsections=against_outcomes.sections(result))]


def report_pdf(actor: Actor, round: Round) -> File:
    return hand_out(actor, round, REPORT, typeset(report_of(actor, round)))
