"""The panel itself: its agreement, broken down, and what became of every case."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from blindpanel.studies.roles import Discipline
from evaluation.presentation import agreement
from evaluation.presentation.blocks import Grid, Section
from evaluation.presentation.numbers import coefficient, decimal, figure, in_cell, mid_sentence, percent, whole
from evaluation.shapes.rounds import Consistency, Flow, GroupAgreement, PanelAgreement, RoundResult

DISCIPLINES = {"": "None given", **{each.value: str(each.label) for each in Discipline}}


def agreement_section(found: PanelAgreement, *, stop_at_majority: bool = False) -> Section:
    """Kendall's W first. For a list, the yes or no too."""
    section = agreement.overall_section(found.overall)
    if stop_at_majority:
        section = replace(section, lead=f"{section.lead} Only the cases that went to everyone are used.")
    if not found.yes_or_no:
        return section
    votes = found.yes_or_no
    kappa = "How often two raters give the same yes or no, beyond chance. The figures above are of the 0–10 rating."
    ac1 = "The same, by a measure that stays high when nearly every answer is no."
    figures = [
        figure("Fleiss' kappa, yes or no", votes.fleiss_kappa, kappa, coefficient),
        figure("Gwet's AC1, yes or no", votes.gwet_ac1, ac1, coefficient),
    ]
    return replace(section, figures=[*section.figures, *figures])


def detail_sections(found: PanelAgreement) -> list[Section]:
    if found.overall.raters < 2:
        return []
    disciplines = [(DISCIPLINES.get(row.discipline, row.discipline), row.within) for row in found.by_discipline]
    grids = [_groups("Within each discipline", "Discipline", disciplines, "")]
    if found.by_arm:
        reading = "The arms can be easy to tell apart, so mixing them inflates agreement."
        arms = [(arm.capitalize(), found.by_arm[arm]) for arm in _in_order(found.by_arm)]
        grids.insert(0, _groups("Within each arm", "Arm", arms, reading))
    raters = [seat.against_rest for seat in found.by_rater]
    return [Section("Agreement in detail", grids=grids), agreement.rater_section(raters)]


def _groups(caption: str, kind: str, groups: list[tuple[str, GroupAgreement]], reading: str) -> Grid:
    rows = [
        [
            name,
            whole(group.raters),
            decimal(group.mean_rating),
            in_cell(group.kendall_w, coefficient),
            in_cell(group.ordinal_alpha, coefficient),
        ]
        for name, group in groups
    ]
    return Grid(caption, [kind, "Raters", "Mean rating", "Kendall's W", "Krippendorff's alpha, ordinal"], rows, reading)


def consistency_section(raters: Sequence[Consistency]) -> Section:
    rows = [
        [
            row.rater,
            whole(row.same_answer.n),
            in_cell(row.same_answer, percent),
            in_cell(row.rating_change),
        ]
        for row in raters
    ]
    grid = Grid("Repeated cases", ["Rater", "Cases", "Same yes or no", "Mean change in rating"], rows)
    lead = "Some cases were shown again under another label. Only the first answer counts towards the verdict."
    return Section("Each rater against themselves", lead, grids=[grid])


def _steps(flow: Flow, voted: bool) -> dict[str, int]:
    steps = {
        "Drawn": flow.drawn,
        "Judged by at least one rater": flow.with_verdict,
        "Judged by nobody": flow.no_verdict,
    }
    if voted:
        steps["Votes tied"] = flow.tied
        steps["Ties settled by an adjudicator"] = flow.adjudicated
    steps["Judgments made"] = flow.judgments
    steps["Answers of “can't judge”"] = flow.cannot_judge
    steps["Answers of “I recognise this person”"] = flow.recognised
    return steps


def flow_section(result: RoundResult, tied_at_cut: Mapping[str, int], *, voted: bool = False) -> Section:
    """`tied_at_cut` is by tool. `voted` says that verdicts went by majority, so that votes could tie."""
    groups = _in_order(result.flow)
    columns = [_steps(result.flow[group], voted) for group in groups]
    rows = [[step, *(whole(column[step]) for column in columns)] for step in columns[0]]
    notes = ["Whatever nobody judged is left out of every rate."]
    if result.not_reached:
        notes.append(f"Pairs that the round stopped before reaching: {result.not_reached:,}.")
    for tool, tied in tied_at_cut.items():
        if tied:
            notes.append(f"{tied:,} people were tied at the cut of {mid_sentence(tool)}, so chance chose among them.")
    header = ["Step", *(group.capitalize() for group in groups)]
    return Section(
        "What became of every case", grids=[Grid("From the draw to the result", header, rows, " ".join(notes))]
    )


def _in_order(groups: Mapping[str, object]) -> list[str]:
    """The band and then the controls come last, whatever the order of the stored keys."""
    return sorted(groups, key=lambda group: (group == "controls", group == "band"))
