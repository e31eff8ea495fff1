"""What an open round has yet to settle. Only totals leave this module, and it never reads an arm."""

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from panel.core.answers import Answer
from panel.core.evidence import BLOCK
from panel.core.unsettled import CaseStanding, Unsettled, answers_due, count_blindly
from panel.models import Round, State
from panel.rating.ratings import by_item, current_ratings, each_current
from panel.rounds import documents


def first_panel(round: Round) -> int:
    """How many raters were seated at opening, an adjudicator aside."""
    entries = round.study.audit_trail.filter(data__round=round.number)
    opened = entries.filter(action="round.opened")[0]
    seated = entries.filter(number__lt=opened.number, action="round.seated")
    return sum(not entry.data["adjudicator"] for entry in seated)


def unsettled_now(actor: Actor, round: Round) -> Unsettled | None:
    """At most how many items would be unsettled if the round closed now. None unless it is open."""
    actor.require(Can.SEE_REPORT)
    if round.state != State.OPEN:
        return None
    protocol = round.protocol
    labels = [item.label for item in documents.draw_of(round).items if not item.is_repeat]
    if round.enough_evidence:
        labels = labels[: round.blocks_counted * BLOCK]
    answers = by_item(each_current(round, seat__adjudicator=False))
    rulings: dict[str, Answer] = {}
    for ruling in current_ratings(round, seat__adjudicator=True):
        if ruling.answer.judged:
            rulings.setdefault(ruling.item, ruling.answer)
    due = answers_due(protocol, first_panel(round))
    return count_blindly(
        [CaseStanding(protocol, list(answers.get(label, {}).values()), due, rulings.get(label)) for label in labels]
    )
