"""Whom a round would draw from today, and the copy that freezing keeps."""

from dataclasses import dataclass, replace

import numpy as np

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.keys.identity import keyring
from deidentify.roster import objectors
from deidentify.roster.directory import CODE_TYPE, population_codes
from deidentify.storage.columns import get_column
from panel.core.draw import Population
from panel.core.protocol import Protocol
from panel.models import Round, Tool, Unscored
from panel.rounds.scenarios import scenario_population
from panel.rounds.versions import already_judged


@dataclass(frozen=True)
class Census:
    population: Population
    # `roster`, `raters_removed`, `unscored_excluded` and `population`, `objected` if anyone has,
    # and for versions `already_judged`.
    counts: dict[str, int]


def tools_of(round: Round) -> list[Tool]:
    by_name = {tool.name: tool for tool in round.study.tools.all()}
    return [by_name[tool.name] for tool in round.protocol.tools]


def draft_protocol(round: Round) -> Protocol:
    """A draft follows the tools' descriptions as they change."""
    return replace(round.protocol, tools=tuple(tool.entry for tool in tools_of(round)))


def sees_census(actor: Actor, round: Round) -> bool:
    """Before freeze. Where only people with a score are counted, a custodian could try one roster after another."""
    if not actor.can(Can.HOLD_KEY):
        return True
    for tool in tools_of(round):
        if tool.unscored == Unscored.EXCLUDE and tool.scores_loaded_by not in actor.members:
            return False
    return True


def census(round: Round) -> Census:
    """The roster without raters, objectors, people whom a tool did not analyse and, for versions, those judged."""
    if not round.protocol.draws_people:
        scenarios = scenario_population(round)
        return Census(scenarios, {"population": len(scenarios.codes)})

    study = round.study
    codes, on_roster = population_codes(study), keyring(study).people
    scores = {}
    analysed = np.ones(len(codes), dtype=bool)
    for tool in tools_of(round):
        # Adding zero turns -0.0 into 0.0, which has other bytes and so another digest.
        values = get_column(study, tool.scores_name, codes) + 0.0
        if tool.unscored == Unscored.EXCLUDE:
            analysed &= ~np.isnan(values)
        scores[tool.name] = np.where(np.isnan(values), -np.inf, values)

    kept, left_out = analysed.copy(), {}
    if round.protocol.rules.compares_versions:
        for number, judged in already_judged(round).items():
            known = analysed & np.isin(codes, np.array(judged, dtype=CODE_TYPE))
            kept &= ~known
            if known.any():
                left_out[number] = [code.decode() for code in codes[known].tolist()]

    population = Population(
        [code.decode() for code in codes[kept].tolist()],
        {name: values[kept] for name, values in scores.items()},
        left_out,
    )
    objected = objectors.listed(study)
    counts = {
        "roster": on_roster,
        "raters_removed": on_roster - len(codes) - objected,
        "unscored_excluded": int((~analysed).sum()),
        "population": len(population.codes),
    }
    if objected:
        counts["objected"] = objected
    if round.protocol.rules.compares_versions:
        counts["already_judged"] = int((analysed & ~kept).sum())
    return Census(population, counts)
