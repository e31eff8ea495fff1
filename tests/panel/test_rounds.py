import pytest

from blindpanel.errors import BadInput, Forbidden, WrongState
from deidentify.roster import directory, raters
from deidentify.storage import store
from panel.core.protocol import Method
from panel.models import State
from panel.rounds import actions, closed, documents
from panel.rounds.checklist import checklist
from panel.uploads.roster import RosterUpload
from panel.uploads.scores import ScoresUpload
from tests.world import TOOL, World, personal_id, roster_file, scores_file, upload


def missing(round):
    return " ".join(step.text for step in checklist(round).missing)


@pytest.mark.parametrize("method", list(Method))
def test_a_round_goes_from_draft_to_closed_and_audits_each_step(world, method):
    round = world.round(State.CLOSED, method)

    actions = list(world.study.audit_trail.values_list("action", flat=True))
    steps = ["round.created", "round.frozen", "round.witnessed", "round.drawn", "round.opened", "round.closed"]
    assert [action for action in actions if action in steps] == steps
    items = {Method.LIST: 10, Method.PAIRS: 5, Method.SCENARIOS: 6, Method.VERSIONS: 10}[method]
    assert actions.count("rating.saved") == 3 * items
    assert len(closed.record_of(world.auditor, round).answers) == items


def test_the_flagged_are_the_top_of_the_scores_in_rank_order(world):
    round = world.round(State.DRAWN)

    assert documents.draw_of(round).flagged[TOOL] == world.key.codes(map(personal_id, range(5)))


def test_a_rank_column_flags_the_lowest_numbers(world):
    upload(ScoresUpload(world.custodian, world.tool), scores_file(60), riskier="lower")

    round = world.round(State.DRAWN)

    assert documents.draw_of(round).flagged[TOOL] == world.key.codes(map(personal_id, range(59, 54, -1)))
    assert not round.protocol.tools[0].higher_is_riskier


@pytest.mark.parametrize("state", [State.FROZEN, State.DRAWN, State.OPEN, State.CLOSED, State.ABANDONED])
def test_there_is_no_way_back(world, state):
    round = world.round(state)

    with pytest.raises(WrongState):
        actions.freeze(world.admin, round)
    with pytest.raises(WrongState):
        actions.change_protocol(world.admin, round, world.protocol(flagged=4))
    if state != State.FROZEN:
        with pytest.raises(WrongState):
            actions.make_draw(world.admin, round, unwitnessed_reason="Again")


def test_a_stale_copy_of_a_round_cannot_draw_again(world):
    round = world.round(State.FROZEN)
    stale = world.study.rounds.get()
    world.draw(round)

    with pytest.raises(WrongState):
        actions.make_draw(world.admin, stale)


def test_files_loaded_after_freeze_do_not_change_the_draw(world):
    round = world.round(State.FROZEN)
    upload(ScoresUpload(world.custodian, world.tool), scores_file(60, shift=30))
    upload(RosterUpload(world.custodian), roster_file(2))
    raters.check_raters(world.custodian, world.key)

    world.advance(round, State.OPEN)

    assert set(range(5)) <= set(world.persons(round).values())
    assert round.counts["population"] == 60


@pytest.mark.parametrize("state", [State.DRAFT, State.FROZEN, State.DRAWN, State.OPEN, State.ABANDONED])
def test_nobody_gets_the_record_unless_the_round_closed(world, state):
    with pytest.raises(WrongState):
        closed.record_of(world.admin, world.round(state))


def test_raters_and_custodians_never_get_the_record(world):
    round = world.round(State.CLOSED)

    for actor in (world.raters[0], world.custodian):
        with pytest.raises(Forbidden):
            closed.record_of(actor, round)


def test_a_draw_without_the_auditors_phrase_takes_a_reason(world):
    round = world.round(State.FROZEN)

    with pytest.raises(WrongState, match="phrase"):
        actions.make_draw(world.admin, round)
    actions.make_draw(world.admin, round, unwitnessed_reason="The auditor is on leave.")

    assert world.study.audit_trail.get(action="round.drawn").data["witnessed"] is False


def test_a_phrase_cannot_be_replaced(world):
    round = world.round(State.FROZEN)
    actions.witness(world.auditor, round, phrase="first")

    with pytest.raises(WrongState):
        actions.witness(world.auditor, round, phrase="second")


def test_abandoning_takes_a_reason(world):
    with pytest.raises(BadInput):
        actions.abandon_round(world.admin, world.round(State.DRAFT), reason=" ")


def test_the_checklist_names_everything_that_is_missing(db):
    world = World(raters=0, loaded=False)
    round = actions.start_round(world.admin, world.protocol(tools=(), selection="", instructions=""))

    for words in ("passphrase", "Describe the tool", "Invite the raters", "who is on the roster", "instructions"):
        assert words in missing(round)
    with pytest.raises(WrongState, match="passphrase"):
        actions.freeze(world.admin, round)


def test_ties_at_the_cut_are_put_to_the_admin(world):
    levels = "id,score\n" + "".join(f"{personal_id(n)},{'high' if n < 12 else 'low'}\n" for n in range(60))
    upload(ScoresUpload(world.custodian, world.tool), levels.encode())

    assert "Several people share the score at the end" in missing(world.round(State.DRAFT))
    assert missing(world.round(State.DRAFT, draw_ties=True)) == ""


@pytest.mark.parametrize(("unscored", "population"), [("lowest", 60), ("exclude", 20)])
def test_unscored_people_rank_lowest_or_leave_the_population(world, unscored, population):
    with pytest.raises(BadInput, match="40 on the roster have no score"):
        upload(ScoresUpload(world.custodian, world.tool), scores_file(20))
    upload(ScoresUpload(world.custodian, world.tool), scores_file(20), unscored=unscored)

    assert world.round(State.FROZEN).counts["population"] == population


def test_an_unscored_person_is_never_flagged(world):
    upload(ScoresUpload(world.custodian, world.tool), scores_file(3), unscored="lowest")

    assert "scored only 3" in missing(world.round(State.DRAFT, draw_ties=True))


def test_a_population_too_small_for_the_lists_and_controls_cannot_freeze(world):
    world.add_tool("Rival", shift=25)

    assert "too small" in missing(world.round(State.DRAFT, flagged=31, controls=30))
    assert "pick 11 at random" in missing(world.round(State.DRAFT, tools=(TOOL, "Rival"), flagged=25, controls=11))


def test_raters_on_the_roster_leave_the_population_before_freeze(world):
    late = world.join("Lou", "rater", discipline="legal")
    assert "on the roster" in missing(world.round(State.DRAFT))

    assert raters.check_raters(world.custodian, world.key, {late.members[0].pk: personal_id(0).lower()}) == 1
    round = world.round(State.DRAWN)

    assert (round.counts["raters_removed"], round.counts["population"]) == (1, 59)
    assert directory.rater_codes(world.key)[late.user.pk] not in documents.frozen_population(round).codes


def test_the_data_key_alone_opens_nothing_about_a_rater_on_the_roster(world):
    raters.check_raters(world.custodian, world.key, {world.raters[0].members[0].pk: personal_id(7)})
    upload(RosterUpload(world.custodian), roster_file(60))
    raters.check_raters(world.custodian, world.key)
    assert upload(ScoresUpload(world.custodian, world.tool), scores_file(60)).left_out == [9]
    world.round(State.CLOSED)

    own, another = (code.encode() for code in world.key.codes([personal_id(7), personal_id(8)]))
    opened = b"".join(store.get(world.study, name) for name in store.names(world.study, ""))
    assert another in opened
    assert own not in opened
