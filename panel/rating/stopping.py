"""The two ways in which a round spares its raters' time. The caller holds the study's lock."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import Max

from deidentify.storage import store
from panel.core.evidence import BLOCK, enough
from panel.core.unsettled import CaseStanding, answers_due
from panel.core.verdicts import flagged_share, is_decided
from panel.core.versions import find_version
from panel.models import Assignment, Case, Round
from panel.rating import lookups
from panel.rating.ratings import by_item, current_ratings
from panel.rating.unsettled import first_panel
from panel.rounds import documents


def reconsider(round: Round, cases: Iterable[Case]) -> None:
    """Call this when these cases got an answer, or gained or lost a rater."""
    protocol = round.protocol
    if protocol.stop_early:
        _count_blocks(round)
    elif protocol.stop_at_majority:
        _decide(round, [case for case in cases if not case.for_everyone])


def waits_for_seats(round: Round) -> bool:
    """Whether `reconsider` can find anything new when a rater is lost."""
    protocol = round.protocol
    return protocol.stop_early or (protocol.stop_at_majority and _answers_due(round) is None)


def _answers_due(round: Round) -> int | None:
    """Where results count a released seat's answers both ways, the round must allow for them before it stops."""
    protocol = round.protocol
    if not find_version(protocol.method_version).counts_both_ways:
        return None
    return answers_due(protocol, first_panel(round))


def _decide(round: Round, cases: list[Case]) -> None:
    if not cases:
        return
    given, due = by_item(current_ratings(round, case__in=cases, seat__adjudicator=False)), _answers_due(round)
    adjudicate = round.protocol.adjudicate
    owed: Counter[int] = Counter()
    if due is None:
        unanswered = Assignment.objects.filter(case__in=cases, version=0, seat__adjudicator=False)
        owed.update(unanswered.values_list("case", flat=True))
    alike = defaultdict(list)
    for case in cases:
        answers = list(given.get(case.label, {}).values())
        waiting = owed[case.pk] if due is None else max(due - len(answers), 0)
        alike[is_decided(answers, waiting, adjudicate=adjudicate)].append(case.pk)
    for decided, ids in alike.items():
        Case.objects.filter(pk__in=ids).update(decided=decided)


def _count_blocks(round: Round) -> None:
    """A block is counted, and locks, once it and all blocks before it have every answer."""
    counted = round.blocks_counted
    if unfinished := lookups.first_unfinished_block(round.pk, counted):
        complete = unfinished - 1
    else:
        complete = Assignment.objects.filter(seat__round=round).aggregate(block=Max("case__block"))["block"] or 0
    if complete <= counted:
        return
    newly = round.cases.filter(block__range=(counted + 1, complete))
    drawn, answers = documents.draw_of(round), by_item(current_ratings(round, case__in=newly))
    # The answers of earlier blocks are final, so their shares are kept rather than opened again.
    shares, due = store.get_json(round.study, round.stored("shares")) or [], _answers_due(round)
    for pair in drawn.items[counted * BLOCK : complete * BLOCK]:
        given, side = list(answers.get(pair.label, {}).values()), drawn.flagged_side(pair)
        if due is None:
            shares.append(flagged_share(given, side))
        else:
            at_worst, _ = CaseStanding(round.protocol, given, due).share_range(side)
            shares.append(at_worst)
    store.put_json(round.study, round.stored("shares"), shares)
    round.blocks_counted = complete
    round.enough_evidence = enough([share for share in shares if share is not None])
    round.save(update_fields=["blocks_counted", "enough_evidence"])
