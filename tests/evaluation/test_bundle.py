"""Bundles of rounds that went through the real actions."""

import pytest

from blindpanel.errors import Forbidden, WrongState
from blindpanel.studies.roles import Role
from blindpanel.tables import write_csv
from deidentify.roster import raters
from evaluation.bundle import build_bundle
from evaluation.bundle.verification import verify
from panel.core.answers import Answer, Kind
from panel.core.protocol import Method
from panel.models import State
from panel.rating import answering, seats
from panel.rounds import actions
from panel.studies import tools
from panel.uploads.scenarios import ScenariosUpload
from panel.uploads.scores import ScoresUpload
from tests.evaluation import second_verifier
from tests.evaluation.bundles import KEPT, Forgery
from tests.world import FAMILY, GIVEN, TOOL, World, personal_id, upload

KINDS = {
    "list": {},
    "pairs": {"method": Method.PAIRS},
    "pairs that stop early": {"method": Method.PAIRS, "stop_early": True, "flagged": 7, "controls": 7},
    "scenarios": {"method": Method.SCENARIOS},
    "stop at the majority": {"stop_at_majority": True, "repeats": 2},
    "two of three raters": {"raters_per_case": 2, "verdict_rule": "mean"},
    "adjudicated": {"adjudicate": True},
}


def checked(actor, round):
    """The bundle, once it has passed both `verify` and the verifier written from the docs."""
    data = build_bundle(actor, round)
    found = verify(data, [round.freeze_receipt, round.close_receipt])
    assert [check for check in found.checks if check.differences] == []
    second_verifier.replay(data)
    return Forgery(data)


@pytest.mark.parametrize("choices", KINDS.values(), ids=KINDS)
def test_every_kind_of_round_verifies(world, choices):
    assert checked(world.auditor, world.round(State.CLOSED, **choices)).read("ratings.csv")


def test_the_kept_bundle_replays_from_the_docs_alone():
    assert second_verifier.replay(KEPT.read_bytes())["controls"]


def test_tools_with_ties_unscored_people_and_awkward_names_verify(world):
    names = ["=SUM(1)|x", '\'Žluť, "2"', "7"]
    for shift, name in enumerate(names):
        tool = tools.describe_tool(world.admin, name=name, indicators="Logins", risk_metric="Levels")
        levels = [[personal_id(person), (person + shift) % 7 - 3] for person in range(50)]
        upload(ScoresUpload(world.custodian, tool), write_csv(["employee_id", "score"], levels), unscored="lowest")
    bundle = checked(world.admin, world.round(State.CLOSED, tools=[TOOL, *names], flagged=9, draw_ties=True))
    people = bundle.read("population.csv")
    assert list(people[0]) == ["code", TOOL, "'=SUM(1)|x", "''Žluť, \"2\"", "'7"]
    assert sum(person["'=SUM(1)|x"] == "" for person in people) == 10


def test_a_scenarios_name_stays_text(world):
    round = actions.start_round(world.admin, world.protocol(Method.SCENARIOS))
    upload(ScenariosUpload(world.admin, round), b"name,text,@model\n=1,A story,1\n+2,A tale,2\n03,A yarn,4\n")
    bundle = checked(world.auditor, world.advance(round, State.CLOSED))
    assert [row["code"] for row in bundle.read("population.csv")] == ["'+2", "'03", "'=1"]
    assert {row["code"] for row in bundle.read("ratings.csv")} == {"'+2", "'03", "'=1"}


def test_a_model_may_lack_an_output_for_some_scenarios(world):
    round = actions.start_round(world.admin, world.protocol(Method.SCENARIOS))
    rows = [[f"S{n}", "A story", n if n else None, n if n != 3 else None] for n in range(7)]
    upload(ScenariosUpload(world.admin, round), write_csv(["name", "text", "early", "late"], rows))
    bundle = checked(world.auditor, world.advance(round, State.CLOSED))
    assert set(bundle.read("results.json")["models"]) == {"early", "late"}


def test_an_eventful_round_verifies_and_names_nobody(world):
    world.round(State.ABANDONED)
    round, (first, second, _) = world.round(), world.raters
    label, other = world.rate(round, first, world.answers(round), most=2)
    answering.save_answer(first, round.number, label, Answer(rating=5, of_interest=True), comment="Ottoline did it")
    answering.save_answer(first, round.number, other, Answer(Kind.RECOGNISED))
    successor = world.join("Rue", Role.RATER, discipline="legal")
    raters.check_raters(world.custodian, world.key)
    seats.replace_rater(world.admin, round, seat_number=1, member_id=successor.members[0].pk)
    world.rate(round, successor, world.answers(round))
    world.rate(round, second, world.answers(round), most=3)
    actions.close_round(world.admin, round)
    world.rate_all(world.round())

    bundle = checked(world.auditor, round)
    versions = [row for row in bundle.read("ratings.csv") if (row["seat"], row["item"]) == ("R1", label)]
    assert [(row["version"], row["current"], len(row["comment"])) for row in versions] == [
        ("1", "0", 0),
        ("2", "1", 64),
    ]
    everything = b"".join(bundle.files.values()).decode()
    assert [word for word in [*GIVEN, *FAMILY, "ZQ7", "example.", "Rita", "USB drive"] if word in everything] == []
    assert everything.count("CONFIDENTIAL") == 1


def test_an_unwitnessed_round_without_answers_verifies(db):
    world = World(auditor=False)
    round = world.round()
    actions.close_round(world.admin, round)
    assert checked(world.admin, round).read("seed.json")["phrase"] == ""


def test_pairs_name_who_was_chosen_and_where_they_stood(world):
    rows = checked(world.auditor, world.usual_round(State.CLOSED, Method.PAIRS)).read("ratings.csv")
    # Three of the five flagged people are of interest, and no control is.
    assert sorted(row["chosen_arm"] for row in rows) == [""] * 6 + ["flagged"] * 9
    for row in rows:
        assert row["chosen_code"] == row.get(f"{row['choice']}_code", "")
        assert row["choice"] in ("tie", row["flagged_side"])


def test_a_bundle_needs_the_right_and_a_closed_round_and_is_audited(world):
    round = world.usual_round()
    with pytest.raises(WrongState):
        build_bundle(world.auditor, round)
    world.advance(round, State.CLOSED)
    for actor in (world.analyst, world.custodian, world.raters[0]):
        with pytest.raises(Forbidden):
            build_bundle(actor, round)
    build_bundle(world.auditor, round)
    assert [entry.actor for entry in world.study.audit_trail.filter(action="round.bundled")] == [world.auditor.user]


def faults(forgery):
    return " ".join(fault for check in verify(forgery.mended()).checks for fault in check.differences)


def test_the_results_are_those_that_the_trail_records(world):
    round = world.usual_round(State.CLOSED)
    data = build_bundle(world.auditor, round)
    nudged = Forgery(data)
    with nudged.edit("results.json") as results:
        results["precision"]["low"] += 1e-9
    assert faults(nudged) == "results.json is not the one result that the trail records."

    never = Forgery(data)
    with never.edit("audit.jsonl") as chain:
        chain.remove(never.entry(chain, "round.results_stored"))
    never.rewrite_chain()
    assert faults(never) == "results.json is not the one result that the trail records."

    twice = Forgery(data)
    with twice.edit("audit.jsonl") as chain:
        chain.insert(-1, dict(twice.entry(chain, "round.results_stored")))
    twice.rewrite_chain()
    assert faults(twice) == "results.json is not the one result that the trail records."


def test_a_protocol_is_bundled_as_it_was_frozen_though_the_database_respells_it(world):
    round = world.round(State.CLOSED, cut_off=-0.0)
    # PostgreSQL has no negative zero, and a backup can move a site there.
    round.protocol_json["cut_off"] = 0.0
    round.save()
    checked(world.auditor, round)
