from pathlib import Path
from unittest.mock import patch

import pytest

from blindpanel.errors import BadInput, Forbidden, WrongState
from blindpanel.models import Parcel
from deidentify import decoding
from deidentify.keys import custody, erasing
from deidentify.keys.datakey import DataKey, key_file
from deidentify.keys.startup_check import check_keys
from deidentify.models import Keyring
from panel.core.protocol import Method
from panel.models import State
from panel.rating import comments
from panel.rounds import actions
from panel.rounds.closed import record_of
from panel.studies import retention, tools
from panel.studies.decoding import request_decode
from tests.deidentify.snapshots import back_up, opened
from tests.deidentify.test_comments import commented
from tests.deidentify.test_decoding import approved
from tests.world import PASSPHRASE, TOOL, World, client_of, personal_id

NAME = "Invented study"
ERASURES = pytest.mark.parametrize("erase", [retention.destroy_identities, retention.shred])


@ERASURES
def test_a_backup_from_before_yields_nothing_with_the_key_folder_from_after(committed, erase):
    other = World()
    approved(committed)
    backup = back_up(committed.study)
    assert len(opened(committed.study, backup)) == len(backup)

    erase(committed.admin, study_name=NAME)

    assert opened(committed.study, backup) == {}
    assert not Parcel.objects.exists()
    assert not Keyring.objects.filter(study=committed.study).exists()
    assert custody.unlock(other.custodian, PASSPHRASE, to="test").get_named("roster")


def test_destroying_leaves_results_and_nothing_that_leads_to_a_name(world):
    round, _ = commented(world)
    first = next(iter(comments.comment_states(world.custodian, round)))
    comments.release_comments(world.custodian, round, world.key, {first: "Released."})
    before = record_of(world.admin, round)

    retention.destroy_identities(world.admin, study_name=f" {NAME} ")

    round.refresh_from_db()
    assert record_of(world.auditor, round) == before
    assert list(comments.released_comments(world.admin, round).values()) == ["Released."]
    assert round.comments_waiting == 0
    left = [row.purpose for row in back_up(world.study)]
    assert {purpose.split("/")[0] for purpose in left} == {"round", "case", "rating"}
    assert not any("/rows/" in purpose or "/events/" in purpose for purpose in left)
    assert [DataKey(world.study).open_json(case) for case in round.cases.all()] == [{}] * 10
    assert world.study.audit_trail.filter(action="study.identities_destroyed").count() == 1


def test_after_destroying_no_passphrase_code_or_ticket_works(world):
    ticket, codes = approved(world), world.key.codes([personal_id(0)])
    retention.destroy_identities(world.admin, study_name=NAME)
    for attempt in [
        lambda: custody.unlock(world.custodian, PASSPHRASE, to="test"),
        lambda: custody.recover(world.custodian, code=world.recovery_code, new_passphrase=PASSPHRASE),
        lambda: custody.create_key(world.custodian, passphrase=PASSPHRASE),
        lambda: decoding.show(world.admin, 1, ticket=ticket),
        lambda: request_decode(world.admin, codes=codes, reason="Too late."),
        lambda: retention.destroy_identities(world.admin, study_name=NAME),
    ]:
        with pytest.raises(WrongState):
            attempt()
    assert [request.standing for request in decoding.requests_of(world.study)] == ["expired"]


def test_shredding_leaves_the_audit_trail_and_no_sealed_row_or_key(committed, key_folder):
    round = committed.round(State.CLOSED)
    entries = committed.study.audit_trail.count()
    retention.destroy_identities(committed.admin, study_name=NAME)

    retention.shred(committed.admin, study_name=NAME)

    assert back_up(committed.study) == []
    assert list(key_folder.iterdir()) == []
    assert committed.study.audit_trail.count() == entries + 3
    with pytest.raises(WrongState, match="shredded"):
        record_of(committed.admin, round)


def test_shredding_erases_typed_text(world):
    named = "Ask Ottoline"
    tools.describe_tool(world.admin, name=TOOL, indicators=named, risk_metric=named)
    texts = dict.fromkeys(["instructions", "selection", "scale_low", "scale_high"], named)
    round = actions.start_round(world.admin, world.protocol(reasons=(named,), **texts))
    actions.freeze(world.admin, round)
    actions.make_draw(world.admin, round, unwitnessed_reason=named)
    actions.abandon_round(world.admin, round, reason=named)

    def stored():
        return str([*world.study.rounds.values(), *world.study.tools.values(), *world.study.audit_trail.values()])

    assert stored().count(named) == 11
    retention.shred(world.admin, study_name=NAME)
    assert "Ottoline" not in stored()
    assert "[erased]" in client_of(world.admin).get(round.get_absolute_url()).text


def test_a_shredding_that_cannot_delete_its_key_says_so_and_is_finished_at_the_next_start(committed):
    with patch.object(Path, "unlink", side_effect=PermissionError), pytest.raises(erasing.KeyStays):
        retention.shred(committed.admin, study_name=NAME)
    assert key_file(committed.study).exists()
    check_keys()
    assert not key_file(committed.study).exists()


@ERASURES
def test_erasing_needs_the_admin_the_name_and_no_round_under_way(world, erase):
    round = world.round()
    before = len(back_up(world.study))
    with pytest.raises(Forbidden):
        erase(world.custodian, study_name=NAME)
    with pytest.raises(WrongState, match="Round 1 is still under way"):
        erase(world.admin, study_name=NAME)
    assert len(back_up(world.study)) == before
    actions.abandon_round(world.admin, round, reason="Time is up.")
    before = len(back_up(world.study))
    with pytest.raises(BadInput, match="not the study's name"):
        erase(world.admin, study_name="Another study")
    assert len(back_up(world.study)) == before


def test_a_scenario_round_goes_on_after_the_identities_are_destroyed(world):
    round = world.round(method=Method.SCENARIOS)
    retention.destroy_identities(world.admin, study_name=NAME)
    assert len(record_of(world.admin, world.advance(round, State.CLOSED)).answers) == 6
