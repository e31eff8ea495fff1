"""A closed round's opening, with all that the study's records say against it, as far as the actor may see them."""

from dataclasses import replace

from blindpanel.studies.access import Actor
from deidentify.roster.known_outcomes import has_outcomes
from evaluation.findings import results_to_show
from evaluation.groups import wording as by_group
from evaluation.groups.stored import tables_for
from evaluation.outcomes.beside_finding import with_outcomes, with_outcomes_of_versions
from evaluation.outcomes.stored import known_outcomes
from evaluation.presentation import rounds
from evaluation.presentation.opening import Opening
from panel import visibility
from panel.cases.caveats import caveats_of
from panel.models import Round

NAMED_REVIEW = "The raters knew whom they were judging, and what they knew of a person could sway them."


def opening_of(actor: Actor, round: Round) -> Opening:
    """It quotes no field, source or reason: those could name a rival tool. Analysts are told nothing of groups."""
    opening = rounds.opening(results_to_show(actor, round))
    shown = [caveat.warning for caveat in caveats_of(round)]
    if round.protocol.named_review:
        shown.append(NAMED_REVIEW)
    if tables := tables_for(actor, round):
        shown += by_group.caveats(tables)
    opening = replace(opening, caveats=[*shown, *opening.caveats])
    if round.protocol.draws_people and has_outcomes(actor.study) and visibility.sees_people(actor, round):
        if round.protocol.rules.compares_versions:
            return with_outcomes_of_versions(opening, known_outcomes(actor, round))
        return with_outcomes(opening, known_outcomes(actor, round))
    return opening
