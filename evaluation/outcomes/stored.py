"""A closed round against the outcomes that a custodian has loaded, as far as the actor may see it."""

from dataclasses import replace

from blindpanel.errors import Forbidden, NotFound, WrongState
from blindpanel.studies.access import Actor, locked
from deidentify.roster.known_outcomes import found_independently, outcomes_digest, outcomes_of
from deidentify.storage import store
from evaluation.findings import cases_of
from evaluation.outcomes.result import KnownOutcomes
from evaluation.shapes.json import Json, as_json, from_json
from panel import visibility
from panel.core.versions import find_version
from panel.models import Round
from panel.rounds import closed


def known_outcomes(actor: Actor, round: Round) -> KnownOutcomes:
    """While none is known, `tools` is empty and `panel` is None."""
    closed.require_closed(actor, round)
    if not visibility.sees_round(actor, round):
        raise NotFound("There is no such round.")
    if not round.protocol.draws_people:
        raise WrongState(f"{round} rated written scenarios, which have no outcomes.")
    if not visibility.sees_people(actor, round):
        raise Forbidden("These figures would tell whom other tools picked, and your role is limited to one.")
    result = from_json(KnownOutcomes, visibility.outcomes(actor, _kept(actor, round)))
    independent = found_independently(actor.study)
    if not independent and find_version(round.protocol.method_version).asks_how_found:
        result = replace(result, comparisons=[])
    return replace(result, found_independently=independent)


def _kept(actor: Actor, round: Round) -> Json:
    """Kept sealed until the outcomes are replaced: once for the whole round, and once for each tool alone."""
    seen = visibility.tool_names(actor, round)
    names = [tool.name for tool in round.protocol.tools]
    view = "all" if visibility.sees_whole_study(actor) else names.index(seen[0])
    place, digest = round.stored(f"outcomes/{round.protocol.method_version}/{view}"), outcomes_digest(actor.study)
    kept = store.get_json(actor.study, place)
    if kept and kept["digest"] == digest:
        return kept["result"]

    from evaluation.outcomes.compute import against_outcomes

    record, population = closed.record_without_answers(actor, round), closed.population_of(actor, round)
    outcomes = outcomes_of(actor.study, population.codes)
    result = as_json(against_outcomes(record, population, outcomes, seen, cases_of(actor, round)))
    if outcomes_digest(actor.study) == digest:
        with locked(actor.study):
            store.put_json(actor.study, place, {"digest": digest, "result": result})
    return result
