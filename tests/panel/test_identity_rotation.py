import numpy as np
import pytest
from django.urls import reverse

from blindpanel import crypto
from blindpanel.digests import context
from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.roles import Role
from deidentify import decoding
from deidentify.keys import custody, unlocked
from deidentify.keys.identity import NAMED
from deidentify.roster import directory
from deidentify.roster.directory import CODE_TYPE
from deidentify.roster.people import Roster
from deidentify.storage import store
from deidentify.storage.columns import get_column
from evaluation.bundle.building import build_bundle
from evaluation.bundle.verification import verify
from panel.models import State
from panel.rating import answering, comments, ratings
from panel.rounds import actions, documents
from panel.studies import identity_rotation, objections, roster
from panel.studies.identity_rotation import replace_identity_key
from panel.uploads.roster import RosterUpload
from tests.world import PASSPHRASE, client_of, personal_id, roster_file

SECOND, THIRD = "six other words for a change", "seven quite different words in their place"
TYPED = "Ask Zephyrine about it."


def replace(world, passphrase=PASSPHRASE, new=SECOND):
    world.recovery_code = replace_identity_key(world.custodian, passphrase=passphrase, new_passphrase=new)
    world.key = custody.unlock(world.custodian, new, to="test")


def comment_on_a_case(world, round):
    answers, rater = world.answers(round), world.raters[0]
    [label] = world.rate(round, rater, answers, most=1)
    answering.save_answer(rater, round.number, label, answers[label], comment=TYPED)


def closed_with_a_comment(world):
    round = world.round()
    comment_on_a_case(world, round)
    return world.advance(round, State.CLOSED)


def test_the_old_key_opens_nothing_stored_and_the_new_one_all_of_it(world, monkeypatch):
    monkeypatch.setattr(identity_rotation, "BYTES_AT_ONCE", 2000)
    round, old = closed_with_a_comment(world), world.key
    decoding.file_request(world.admin, codes=list(documents.draw_of(round).codes.values())[:1], reason="Invented")
    before = {name: old.unseal(store.get(world.study, name), name) for name in store.names(world.study, NAMED)}
    [comment] = comments.open_comments(world.custodian, round, old)

    replace(world)

    assert len(before) > 3
    for name, content in before.items():
        assert world.key.unseal(store.get(world.study, name), name) == content
        with pytest.raises(WrongState, match="replaced"):
            old.unseal(store.get(world.study, name), name)
    assert comments.open_comments(world.custodian, round, world.key) == [comment]
    assert decoding.reason_of(world.custodian, 1, world.key) == "Invented"
    with pytest.raises(WrongState, match="replaced"):
        decoding.reason_of(world.custodian, 1, old)
    for _, _, sealed in comments._commented(round).values():
        saved = next(rating for rating in ratings.all_ratings(round) if rating.sealed_comment)
        assert bytes.fromhex(sealed) == saved.sealed_comment
        with pytest.raises(WrongState, match="replaced"):
            ratings.open_comment(old, saved.sealed_comment, ratings.comment_purpose(round, saved.seat, saved.item))


def test_people_keep_their_codes_and_the_old_key_cannot_tell_a_newcomers(world):
    def codes_after_loading(people):
        RosterUpload(world.custodian).load(RosterUpload.table(roster_file(people)), {}, world.key)
        everyone = directory.everyone(world.key)
        return dict(zip(everyone.roster.ids, everyone.codes, strict=True))

    old = world.key
    # Person 59 leaves, and person 61 objects before they are on any roster.
    first = codes_after_loading(59)
    objections.record_objection(world.custodian, old, objections.find_person(world.custodian, old, personal_id(61)))

    replace(world)
    assert roster.losses(world.custodian, world.key, Roster([personal_id(n) for n in range(59)])) == []
    second = codes_after_loading(62)

    assert first.items() < second.items()
    assert old.codes([personal_id(60)]) != [second[personal_id(60)]]
    assert directory.current(world.key).roster.ids == [personal_id(n) for n in range(61)]
    assert objections.find_person(world.custodian, world.key, personal_id(61)).objected
    scores = get_column(world.study, world.tool.scores_name, np.array([second[personal_id(7)]], dtype=CODE_TYPE))
    assert scores.tolist() == [53]

    replace(world, SECOND, THIRD)
    assert codes_after_loading(62) == second


def test_an_open_round_goes_on_through_two_replacements_and_verifies(world):
    round = world.round()
    comment_on_a_case(world, round)
    replace(world)
    world.rate_all(round)
    replace(world, SECOND, THIRD)
    actions.close_round(world.admin, round)
    assert [comment.typed for comment in comments.open_comments(world.custodian, round, world.key)] == [TYPED]
    checks = verify(build_bundle(world.auditor, round), [round.freeze_receipt, round.close_receipt]).checks
    assert checks
    assert [fault for check in checks for fault in check.differences] == []
    # This reads the roster and the case material.
    assert world.round(State.DRAWN).state == State.DRAWN


def test_every_earlier_way_to_the_key_ends(world):
    cleo, old, old_code = world.join("Cleo", Role.CUSTODIAN), world.key, world.recovery_code
    join_code = custody.issue_join_code(world.custodian, passphrase=PASSPHRASE, member_id=cleo.members[0].pk)
    custody.join(cleo, code=join_code, new_passphrase=THIRD)
    ticket, data_key = unlocked.keep_open(cleo, old, session="s"), cleo.study.key_id
    with pytest.raises(BadInput, match="new passphrase"):
        replace(world, new=PASSPHRASE)

    replace(world)

    assert world.custodian.study.key_id != data_key
    assert unlocked.use(cleo, ticket, session="s", to="test") is None
    with pytest.raises(WrongState, match="join code"):
        custody.unlock(cleo, THIRD, to="test")
    with pytest.raises(BadInput):
        custody.unlock(world.custodian, PASSPHRASE, to="test")
    with pytest.raises(BadInput):
        custody.recover(cleo, code=old_code, new_passphrase=THIRD)
    # A request that opened the old key just before.
    with pytest.raises(WrongState, match="replaced"):
        unlocked.keep_open(cleo, old, session="s")
    custody.recover(cleo, code=world.recovery_code, new_passphrase=THIRD)
    assert custody.unlock(cleo, THIRD, to="test").secret == world.key.secret


def test_a_replacement_that_is_cut_short_loses_nothing_and_the_page_asks_for_another(world, monkeypatch):
    people, cy = directory.everyone(world.key).codes, client_of(world.custodian)
    keys, form = (reverse(name, args=[world.study.pk]) for name in ("keys", "replace-identity-key"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(identity_rotation, "_seal_documents_again", lambda *args: 1 / 0)
        replace(world)
    assert directory.everyone(custody.unlock(world.custodian, SECOND, to="test")).codes == people
    assert "has not finished" in cy.get(keys).text
    page = cy.post(form, {"passphrase": SECOND, "new_passphrase": THIRD, "again": THIRD})
    assert "The identity key is replaced" in page.text
    assert "has not finished" not in cy.get(keys).text


def test_a_comment_that_was_swapped_under_its_digest_is_refused(world):
    key, bound_to = world.key, context(world.study.pk, "comment")
    real, forged = (crypto.seal_to(key.public_key, text, bound_to) for text in (b"real", b"forged"))
    real, forged = (ratings.cover_comment(key, sealed, "comment") for sealed in (real, forged))
    assert ratings.open_comment(key, real, "comment") == "real"
    with pytest.raises(WrongState, match="audit trail"):
        ratings.open_comment(key, real[:65] + forged[65:], "comment")
