"""The two ways in which a round spares its raters' time. The caller holds the study's lock."""

from collections.abc import Iterable

from django.db.models import Max, Min

from panel import documents
from panel.evidence import BLOCK, enough
from panel.models import Assignment, Case, Round
from panel.ratings import by_item, current_ratings
from panel.verdicts import flagged_share, is_decided


def reconsider(round: Round, cases: Iterable[Case]) -> None:
    """Call this when these cases got an answer, or gained or lost a rater."""
    protocol = round.protocol
    if protocol.stop_early:
        _count_blocks(round)
    elif protocol.stop_at_majority:
        for case in cases:
            if not case.for_everyone:
                _decide(round, case, protocol.adjudicate)


def _decide(round: Round, case: Case, adjudicate: bool) -> None:
    answers = [rating.answer for rating in current_ratings(round, case=case, seat__adjudicator=False)]
    waiting = case.assignments.filter(version=0, seat__adjudicator=False).count()
    Case.objects.filter(pk=case.pk).update(decided=is_decided(answers, waiting, adjudicate=adjudicate))


def _count_blocks(round: Round) -> None:
    """A block is counted, and locks, once it and all blocks before it have every answer."""
    assignments = Assignment.objects.filter(seat__round=round)
    unfinished = assignments.filter(version=0).aggregate(block=Min("case__block"))["block"]
    complete = unfinished - 1 if unfinished else assignments.aggregate(block=Max("case__block"))["block"] or 0
    if complete <= round.blocks_counted:
        return
    drawn, answers = documents.draw_of(round), by_item(current_ratings(round, case__block__lte=complete))
    shares = [
        flagged_share(answers.get(pair.label, {}).values(), drawn.flagged_side(pair))
        for pair in drawn.items[: complete * BLOCK]
    ]
    round.blocks_counted = complete
    round.enough_evidence = enough([share for share in shares if share is not None])
    round.save(update_fields=["blocks_counted", "enough_evidence"])
