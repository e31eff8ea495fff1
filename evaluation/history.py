"""A tool's history: its versions, the rounds that each was in, and whether it got better."""

from dataclasses import dataclass

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from evaluation.findings import results_to_show
from evaluation.presentation.rounds import opening
from panel.cases.caveats import caveats_of
from panel.models import Round, State, Tool
from panel.rounds.lifecycle import visible_rounds
from panel.studies.tools import visible_tools


@dataclass(frozen=True)
class Version:
    tool: Tool
    rounds: list[Round]
    # The latest closed round in which it was the new version, and what that showed. Empty without the right to results.
    tested_in: Round | None = None
    conclusion: str = ""
    verdict: str = ""


def histories(actor: Actor) -> list[list[Version]]:
    """For each tool that the actor may see, its versions from the first on."""
    rounds = visible_rounds(actor)
    by_tool: dict[int, list[Version]] = {}
    for tool in visible_tools(actor):
        by_tool.setdefault(tool.first_version_id or tool.pk, []).append(_version(actor, tool, rounds))
    return list(by_tool.values())


def _version(actor: Actor, tool: Tool, rounds: list[Round]) -> Version:
    own, tested_in = [], None
    for round in rounds:
        protocol = round.protocol
        names = [entry.name for entry in protocol.tools]
        if tool.name in names:
            own.append(round)
            if protocol.rules.compares_versions and round.state == State.CLOSED and tool.name == names[-1]:
                tested_in = round
    if tested_in is None or not actor.can(Can.SEE_RESULTS):
        return Version(tool, own)
    shown = opening(results_to_show(actor, tested_in))
    said = [shown.verdict, *(caveat.warning for caveat in caveats_of(tested_in))]
    if actor.study.simulated:
        said.insert(0, "Simulated:")
    return Version(tool, own, tested_in, shown.conclusion, " ".join(said))
