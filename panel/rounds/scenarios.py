"""Scenario rounds: written scenarios take the place of people, and models' outputs that of scores."""

from dataclasses import asdict
from typing import Any

import numpy as np

from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from deidentify.roster.people import Row
from deidentify.storage import store
from deidentify.storage.work import at_commit
from panel.core.draw import COUNTING_MODEL, Population
from panel.core.protocol import MAX_ARM
from panel.models import Round, State
from panel.rounds import lifecycle
from panel.uploads.scenario_file import Scenario

MIN_SCENARIOS = 3
# These keep a round's results and bundle within what `verify` reads.
MAX_OUTPUTS = 100_000
MAX_NAME = 200


def load_scenarios(actor: Actor, round: Round, scenarios: list[Scenario]) -> None:
    with lifecycle.working_on(actor, round, Can.MANAGE, State.DRAFT):
        if round.protocol.draws_people:
            raise WrongState("This round draws people. Choose the scenario method in its protocol first.")
        _check_size(scenarios)
        by_name = {scenario.name: asdict(scenario) for scenario in scenarios}
        store.put_json(actor.study, round.stored("scenarios"), dict(sorted(by_name.items())))
        at_commit(lifecycle.record, actor, round, "round.scenarios_loaded", scenarios=len(scenarios))


def _check_size(scenarios: list[Scenario]) -> None:
    if not MIN_SCENARIOS <= len(scenarios) <= MAX_ARM:
        raise BadInput(f"A round needs from {MIN_SCENARIOS} to {MAX_ARM:,} scenarios.")
    models = {model for scenario in scenarios for model in scenario.outputs}
    if len(models) * len(scenarios) > MAX_OUTPUTS:
        most = MAX_OUTPUTS // len(scenarios)
        raise BadInput(f"With {len(scenarios):,} scenarios, a round takes at most {most:,} models. Choose fewer.")
    if any(len(name) > MAX_NAME for name in (*models, *(scenario.name for scenario in scenarios))):
        raise BadInput(f"The name of a scenario or model is longer than {MAX_NAME} characters. Shorten it.")


def has_scenarios(round: Round) -> bool:
    return store.has(round.study, round.stored("scenarios"))


def scenario_population(round: Round) -> Population:
    scenarios = _stored(round)
    outputs = [scenario["outputs"] | {COUNTING_MODEL: len(scenario["indicators"])} for scenario in scenarios.values()]
    models = dict.fromkeys(model for output in outputs for model in output)
    scores = {model: np.array([output.get(model, np.nan) for output in outputs], dtype=float) + 0.0 for model in models}
    return Population(list(scenarios), scores)


def scenario_rows(round: Round) -> dict[str, list[Row]]:
    """By name, what raters see of each scenario: never its name or a model's output."""
    return {
        name: [{"Scenario": scenario["text"], "Indicators": "\n".join(scenario["indicators"])}]
        for name, scenario in _stored(round).items()
    }


def _stored(round: Round) -> dict[str, dict[str, Any]]:
    return store.get_json(round.study, round.stored("scenarios"))
