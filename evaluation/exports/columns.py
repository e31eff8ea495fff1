"""The data dictionary. A column means the same in every table that has it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from panel.models import Round

TEXT, WHOLE, NUMBER, FLAG = "text", "whole number", "number", "0 or 1"
COLUMNS = {
    "round": (WHOLE, "The round's number within the study."),
    "simulated": (FLAG, "1 if no expert gave the answers."),
    # Cases
    "case": (TEXT, "The label that raters saw. It is new in each round."),
    "code": (TEXT, "The person's coded ID, the same in every round of the study."),
    "scenario": (TEXT, "The scenario's name."),
    "flagged": (FLAG, "1 if the person is on a tool's list, and 0 for a control. Empty for someone from the band."),
    "repeat_of": (TEXT, "If this is a second showing, the first one's label. A repeat has no say in any verdict."),
    "tool": (TEXT, "The tool or model. Empty for a figure of the whole round."),
    "arm": (TEXT, "flagged (by this tool), band (its next ranks), control, or other_list (only by other tools)."),
    "rank": (WHOLE, "The place on this tool's list or in its band, 1 being riskiest. Empty for anyone else."),
    "score": (NUMBER, "The tool's own score, or the model's output. Empty if it gave none."),
    "raters": (WHOLE, "How many of the panel judged it, adjudicators and repeats aside."),
    "yes_votes": (WHOLE, "How many of them said that it is of interest."),
    "mean_rating": (NUMBER, "The mean of their ratings. Empty if nobody judged it."),
    "verdict": (FLAG, "1 if of interest, by the protocol's rule and any adjudication. Empty if nobody judged it."),
    "unsettled": (FLAG, "1 if the finding counts it both ways. Empty in a round whose cases 0.1.0 stored."),
    # Pairs
    "pair": (TEXT, "The pair's label."),
    "side": (TEXT, "Where the person stood: left or right."),
    "chosen_share": (NUMBER, "The share of the pair's raters who chose this person, a tie counting half."),
    "left_code": (TEXT, "The code of the person on the left."),
    "right_code": (TEXT, "The code of the person on the right."),
    "flagged_side": (TEXT, "Where the flagged person stood: left or right."),
    "choice": (TEXT, "left, right, or tie for can't choose. Empty unless the status is judged."),
    "chosen_code": (TEXT, "The code of the person chosen. Empty for a tie."),
    "chosen_arm": (TEXT, "Who was chosen: flagged, control or tie."),
    # Answers
    "seat": (TEXT, "The rater's seat in this round: R1, R2 and so on."),
    "discipline": (TEXT, "The rater's discipline."),
    "adjudicator": (FLAG, "1 if the seat settles tied votes only, and is no part of the panel."),
    "status": (
        TEXT,
        "judged, cannot_judge, recognised (the rater knew the person), unanswered, not_shown (a stopping rule or the "
        "close came first), or unassigned (in nobody's queue at close, so there is no seat).",
    ),
    "rating": (WHOLE, "The rater's last rating, from 0 to 10. Empty unless the status is judged."),
    "of_interest": (FLAG, "The rater's last yes (1) or no (0). Empty unless the status is judged."),
    "reasons": (TEXT, "The reasons that the rater ticked after a yes, with a semicolon between them."),
    "comment": (TEXT, "The comment as a custodian released it."),
    # Groups
    "grouping": (TEXT, "A way of grouping people, such as department."),
    "group": (TEXT, "A group of 20 people or more. Smaller ones have no row."),
    "among": (TEXT, "list or top (5%) for the tool's picks; precision for the panel's picks among those on the list."),
    "difference": (TEXT, "Against everyone else: more, less, too_few_to_tell, or hidden."),
    "people": (WHOLE, "The group's size; for precision, those of it with a settled verdict. Empty where hidden."),
    "picked": (WHOLE, "How many of them were picked. Empty where hidden."),
    "rate": (NUMBER, "picked divided by people."),
    "rate_low": (NUMBER, "The lower end of the rate's 95% interval."),
    "rate_high": (NUMBER, "The upper end of the rate's 95% interval."),
    "rest_rate": (NUMBER, "The rate among everyone else."),
    "ratio": (NUMBER, "rate divided by rest_rate."),
    "ratio_low": (NUMBER, "The lower end of the ratio's 95% interval."),
    "ratio_high": (NUMBER, "The upper end of the ratio's 95% interval."),
    "p": (NUMBER, "Fisher's exact two-sided p, times the number of groups."),
    # Figures
    "figure": (TEXT, "The figure's path in the results' JSON, such as enrichment_ratio or agreement.kendall_w."),
    "within": (TEXT, "The row that it belongs to, such as top=10 or rater=R2. Empty if there is only one."),
    "value": (NUMBER, "Unrounded. 1 and 0 stand for yes and no. Empty if undefined, and see infinite."),
    "low": (NUMBER, "The lower end of the 95% interval."),
    "high": (NUMBER, "The upper end of the 95% interval."),
    "infinite": (TEXT, "Which of value, low and high are infinite. CSV has inf there, and a workbook an empty cell."),
    "n": (WHOLE, "The sample size behind the value."),
    "method": (TEXT, "How the interval was made."),
    "reason": (TEXT, "Why the value or its interval is undefined."),
}


class Tidy(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


def tidy(round: Round, names: str, rows: Iterable[Mapping[str, object]]) -> Tidy:
    """The named columns of the rows, to be read once. Each also says its round, so that rounds can be stacked."""
    header, first = names.split(), [round.number, round.study.simulated]
    return Tidy(["round", "simulated", *header], ([*first, *map(row.get, header)] for row in rows))


def dictionary(tables: Mapping[str, Tidy]) -> Tidy:
    rows = [[name, column, *COLUMNS[column]] for name, table in tables.items() for column in table.header]
    return Tidy(["table", "column", "type", "meaning"], rows)
