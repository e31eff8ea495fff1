"""What is still to do before a round can be frozen, and who must do it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.urls import reverse

from blindpanel.models import Study
from blindpanel.studies.membership import current_members, open_invitations
from blindpanel.studies.roles import Role
from deidentify.keys.identity import find_keyring
from deidentify.roster.raters import unchecked_raters
from panel.core.draw import Population, cut_score, tied_at_cut
from panel.core.protocol import Protocol
from panel.core.protocol_checks import unstated
from panel.models import Round, Tool, Unscored
from panel.rounds import versions
from panel.rounds.population import Census, census, draft_protocol, tools_of
from panel.rounds.scenarios import has_scenarios


@dataclass(frozen=True)
class Step:
    text: str
    roles: tuple[str, ...]
    url: str
    button: str


def step(study: Study, text: str, role: str, button: str, url_name: str, *args: object) -> Step:
    return Step(text, (role,), reverse(url_name, args=[study.pk, *args]), button)


@dataclass(frozen=True)
class Checklist:
    missing: list[Step]
    # Whom the round would draw from; None until that can be known.
    census: Census | None
    # What the admin should know, though it does not stand in the way.
    caution: str = ""


def checklist(round: Round) -> Checklist:
    study, protocol = round.study, draft_protocol(round)
    if protocol.draws_people and study.identities_destroyed_at:
        text = "The identities have been destroyed, so this study can run scenario rounds only."
        return Checklist([_in_protocol(round, text)], None)
    if protocol.draws_people:
        inputs = [*roster_steps(study), *(step for tool in tools_of(round) for step in score_steps(tool))]
        if not protocol.tools:
            inputs += [*first_tool_steps(study)] or [_in_protocol(round, "Choose the tool to evaluate.")]
    elif not has_scenarios(round):
        inputs = [step(study, "Load the written scenarios.", Role.ADMIN, "Load", "load-scenarios", round.number)]
    else:
        inputs = []
    counted = None if inputs else census(round)

    missing = [*inputs, *rater_steps(study, protocol.raters_per_case or 1, on_roster=protocol.draws_people)]
    if protocol.draws_people:
        missing += _rubric_steps(round, protocol)
        if counted:
            too_small = [*_size_steps(round, protocol, counted.population)]
            missing += too_small
            if protocol.rules.compares_versions and not too_small:
                if obstacle := versions.obstacle(protocol, counted.population):
                    return Checklist([*missing, _in_protocol(round, obstacle)], counted)
                return Checklist(missing, counted, versions.caution(protocol, counted.population))
    return Checklist(missing, counted)


def roster_steps(study: Study) -> Iterator[Step]:
    loaded = find_keyring(study)
    if missing := [*custodian_steps(study)]:
        yield from missing
    elif not loaded:
        yield step(
            study, "Choose a passphrase to lock the employees' names.", Role.CUSTODIAN, "Set passphrase", "create-key"
        )
    elif not loaded.people:
        yield step(
            study, "Load the roster, which is the list of employees.", Role.CUSTODIAN, "Load roster", "load-roster"
        )


def custodian_steps(study: Study) -> Iterator[Step]:
    if not current_members(study, Role.CUSTODIAN).exists():
        invited = open_invitations(study).filter(role=Role.CUSTODIAN).exists()
        text = "See that the invited custodian joins" if invited else "Invite a custodian to look after the names"
        yield step(study, f"{text}, or take that role as well.", Role.ADMIN, "Members", "members")


def first_tool_steps(study: Study) -> Iterator[Step]:
    if not study.tools.exists():
        yield step(study, "Describe the tool to evaluate.", Role.ADMIN, "Add a tool", "add-tool")


def score_steps(tool: Tool) -> Iterator[Step]:
    if not tool.scored and _has_roster(tool.study):
        yield _in_scores(tool, f"Load the scores of {tool.name}.")


def rater_steps(study: Study, needed: int = 1, *, on_roster: bool = True) -> Iterator[Step]:
    if current_members(study, Role.RATER).count() < needed:
        text = "Invite the raters." if needed == 1 else f"Invite more raters: each case needs {needed}."
        yield step(study, text + " They count once they have joined.", Role.ADMIN, "Members", "members")
    elif on_roster and _has_roster(study) and unchecked_raters(study):
        text = "Check whether any rater is on the roster, so that nobody judges themselves."
        yield step(study, text, Role.CUSTODIAN, "Check raters", "check-raters")


def _has_roster(study: Study) -> bool:
    loaded = find_keyring(study)
    return bool(loaded and loaded.people)


def _in_protocol(round: Round, text: str) -> Step:
    return step(round.study, text, Role.ADMIN, "Protocol", "protocol", round.number)


def _in_tool(tool: Tool, text: str) -> Step:
    return step(tool.study, text, Role.ADMIN, "Describe", "tool", tool.pk)


def _in_scores(tool: Tool, text: str) -> Step:
    url = reverse("load-scores", args=[tool.study_id, tool.pk])
    return Step(text, (Role.CUSTODIAN, Role.ANALYST), url, "Load scores")


def _rubric_steps(round: Round, protocol: Protocol) -> Iterator[Step]:
    for tool in tools_of(round):
        if not (tool.indicators and tool.risk_metric):
            yield _in_tool(tool, f"Say what {tool.name} looks at, and how it turns that into a score.")
    if missing := unstated(protocol):
        yield _in_protocol(round, f"Complete the protocol: {', '.join(missing)}.")


def _size_steps(round: Round, protocol: Protocol, population: Population) -> Iterator[Step]:
    """Custodians read these, so none gives a count that depends on who on the roster has a score."""
    size, tools = len(population.codes), tools_of(round)
    by_score = any(tool.unscored == Unscored.EXCLUDE for tool in tools)
    too_few = "Too few people were analysed" if by_score else f"The population of {size:,} is too small"
    analysed = size + len(set().union(*population.left_out.values()))
    if protocol.organisation_size and protocol.organisation_size < analysed:
        how_many = "number of" if by_score else f"{analysed:,}"
        yield _in_protocol(round, f"The organisation's size cannot be less than the {how_many} people analysed.")
    if protocol.rules.compares_versions and protocol.flagged >= size:
        yield _in_protocol(round, "Too few people have not been judged yet. Compare shorter lists.")
        return
    if protocol.flagged + protocol.controls > size:
        wanted = f"{protocol.flagged:,} picked by the tool and {protocol.controls:,} picked at random"
        yield _in_protocol(round, f"{too_few} for {wanted}.")
        return

    if protocol.band_end and protocol.band_end + protocol.controls > size:
        wanted = f"a longer list of {protocol.band_end:,} and {protocol.controls:,} picked at random below it"
        yield _in_protocol(round, f"{too_few} for {wanted}.")

    surely_listed, maybe_listed = np.zeros(size, dtype=bool), np.zeros(size, dtype=bool)
    by_lot, longest = 0, max(protocol.flagged, protocol.band_end or 0)
    for tool in tools:
        scores = population.scores[tool.name]
        scored = scores[scores > -np.inf]
        cut, tied = cut_score(scores, protocol.flagged), tied_at_cut(scores, protocol.flagged)
        certain = scores > cut if tied else scores >= cut
        surely_listed |= certain
        maybe_listed |= scores >= cut
        by_lot += protocol.flagged - int(certain.sum())
        if len(scored) < size and not tool.unscored:
            # Loading asks about anyone without a score, so these people came with a later roster.
            yield _in_scores(tool, f"The roster has changed: load the scores of {tool.name} again.")
            yield _in_tool(tool, f"Or say what it means that some people have no score from {tool.name}.")
        elif tool.scored < longest:
            yield _in_protocol(round, f"{tool.name} scored only {tool.scored:,} people, so no list can be longer.")
        elif len(scored) < longest:
            who = "are on the roster and not judged yet" if population.left_out else "can still be drawn"
            text = f"Of the {tool.scored:,} people whom {tool.name} scored, too few {who} for a list of {longest:,}."
            yield _in_protocol(round, text)
        elif tied and not protocol.draw_ties:
            text = f"Several people share the score at the end of the list of {tool.name}, and not all fit on it."
            yield _in_protocol(round, f"{text} Let chance decide (under More options), or change how many it picks.")
        if tool.gives_probabilities and ((scored < 0) | (scored > 1)).any():
            yield _in_tool(tool, f"{tool.name} is described as giving probabilities, but has scores outside 0 to 1.")

    left = size - min(int(surely_listed.sum()) + by_lot, int(maybe_listed.sum()))
    if left < protocol.controls:
        yield _in_protocol(round, f"The tools' lists may leave too few people to pick {protocol.controls:,} at random.")
