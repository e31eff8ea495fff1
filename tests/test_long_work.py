"""Long work is done outside the lock, written in small batches, and takes effect whole or not at all."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from django.db import connection

from blindpanel import sql
from blindpanel.errors import NotFound, WrongState
from blindpanel.locks import Busy
from blindpanel.models import Study
from blindpanel.studies import batches, locking
from blindpanel.studies.access import actor_in
from blindpanel.studies.roles import Can, Discipline, Role
from deidentify.keys import custody, datakey
from deidentify.keys.datakey import read_keys, sealed_models
from deidentify.material import catalogue, sections
from deidentify.models import Chunk
from deidentify.roster.raters import check_raters
from deidentify.storage import store
from deidentify.storage.work import at_commit, working
from evaluation.bundle.auditing import chain_state
from panel.cases import leaks, review
from panel.core.answers import Answer
from panel.core.evidence import BLOCK
from panel.core.protocol import Method
from panel.models import Assignment, Case, Round, Seat, State
from panel.rating import answering, queue, seating, seats
from panel.rating.ratings import current_ratings
from panel.rating.tally import Tally
from panel.rounds import actions, lifecycle
from panel.studies import leftovers, retention, tools
from tests.deidentify.snapshots import back_up, opened
from tests.world import PASSPHRASE, World

YES = Answer(rating=8, of_interest=True)
WRITES = ("INSERT", "UPDATE", "DELETE")


class Killed(BaseException):
    pass


@pytest.fixture
def committed(transactional_db, monkeypatch):
    monkeypatch.setattr(locking, "PAUSE", 0)
    return World(auditor=False)


def small_batches(monkeypatch, rows):
    monkeypatch.setattr(batches, "MOST_ROWS", rows)
    monkeypatch.setattr(batches, "MOST_CHANGED", rows)


@contextmanager
def killed_after(writes):
    """From then on nothing is written, not even to clean up."""
    made = count()

    def execute(run, sql, *arguments):
        if sql.startswith(WRITES) and next(made) >= writes:
            raise Killed
        return run(sql, *arguments)

    with suppress(Killed), connection.execute_wrapper(execute):
        yield


@contextmanager
def rows_written():
    """By transaction."""
    rows = Counter()

    def execute(run, sql, parameters, many, context):
        result = run(sql, parameters, many, context)
        if sql.startswith(WRITES):
            rows[connection.atomic_blocks[0]] += context["cursor"].rowcount
        return result

    with connection.execute_wrapper(execute):
        yield rows


def elsewhere(act):
    """In another thread, as in another request. It fails if it is held up."""

    def run():
        try:
            return act()
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(run).result(30)
    finally:
        pool.shutdown(wait=False)


def after_first(monkeypatch, owner, name, act):
    """Do `act` elsewhere, once that function has first returned."""
    original, calls = getattr(owner, name), count()

    def interrupted(*args, **kwargs):
        result = original(*args, **kwargs)
        if next(calls) == 0:
            elsewhere(act)
        return result

    monkeypatch.setattr(owner, name, interrupted)


def answer_next(rater, round, **comment):
    rater = actor_in(rater.user, rater.study.pk)
    label = queue.resume_label(rater, queue.own_seat(rater, round.number))
    answering.save_answer(rater, round.number, label, YES, **comment)


def documents(study):
    return {name: store.get(study, name) for name in store.names(study, "")}


def add_reserve(world):
    reserve = world.join("Res", Role.RATER, discipline=Discipline.values[0], reserve=True)
    check_raters(world.custodian, world.key)
    return reserve.members[0].pk


def test_no_transaction_grows_with_the_round(committed, monkeypatch):
    world, reserve = committed, add_reserve(committed)
    small_batches(monkeypatch, 12)
    with rows_written() as rows:
        round = world.round(flagged=15, controls=15)
        seats.replace_rater(world.admin, round, seat_number=1, member_id=reserve)
        world.rate(round, world.raters[1], world.answers(round), most=15)
        assert Assignment.objects.count() == 90
        actions.close_round(world.admin, round)
        retention.destroy_identities(world.admin, study_name=world.study.name)
        retention.shred(world.admin, study_name=world.study.name)

    assert max(rows.values()) == 12
    assert not any(model.objects.exists() for model in (*sealed_models(), Assignment))


def test_a_large_document_is_written_and_deleted_in_pieces(committed, monkeypatch):
    monkeypatch.setattr(store, "CHUNK_SIZE", 100)
    monkeypatch.setattr(batches, "MOST_BYTES", 400)
    for data in (b"a" * 2000, b"b" * 1000):
        with rows_written() as rows, working(committed.admin, Can.MANAGE):
            store.put(committed.study, "large", data)
        # A sealed chunk has 129 bytes.
        assert max(rows.values()) == 3
        assert store.get(committed.study, "large") == data
    assert Chunk.objects.filter(name="large").count() == 10


def test_work_that_is_killed_at_any_write_is_whole_or_absent(db, monkeypatch):
    admin = World(loaded=False).admin
    study = admin.study
    small_batches(monkeypatch, 1)
    monkeypatch.setattr(store, "CHUNK_SIZE", 2)
    old, new = {"changed": b"old", "gone": b"old", "kept": b"old"}, {"added": b"", "changed": b"newer", "kept": b"old"}
    seen = []
    for writes in range(14):
        with working(admin, Can.MANAGE):
            store.drop(study, "")
            for name, data in old.items():
                store.put(study, name, data)
            at_commit(Study.objects.update, name="old")

        with killed_after(writes), working(admin, Can.MANAGE):
            store.put(study, "changed", b"newer")
            store.put(study, "added", b"")
            store.delete(study, "gone")
            assert documents(study) == new
            at_commit(Study.objects.update, name="new")

        seen.append(Study.objects.get().name)
        expected = {"old": old, "new": new}[seen[-1]]
        assert documents(study) == expected
        if writes % 2:
            leftovers.sweep_all()
            assert (documents(study), Chunk.objects.count()) == (expected, 6)
    assert seen == ["old"] * 7 + ["new"] * 7


def test_a_row_cannot_be_written_outside_the_commit(db):
    admin = World(loaded=False).admin
    with pytest.raises(RuntimeError, match="in place of `acting`"), working(admin, Can.MANAGE):
        tools.add_tool(admin, name="too early")
    with pytest.raises(RuntimeError, match="at_commit"), working(admin, Can.MANAGE):
        Study.objects.update(name="too early")


def test_an_opening_that_is_killed_shows_nothing_and_can_be_repeated(committed, monkeypatch):
    world, round = committed, committed.round(State.DRAWN)
    rater, before = world.raters[0], documents(world.study)
    small_batches(monkeypatch, 8)
    for writes in (1, 4, 13, 18):
        with killed_after(writes):
            actions.open_round(world.admin, round)
        round = Round.objects.get()
        assert (round.state, round.seats.count(), lifecycle.visible_rounds(rater)) == (State.DRAWN, 0, [])
        assert documents(world.study) == before
        with pytest.raises(NotFound, match="not on the panel"):
            queue.seat_and_card(rater, round.number, Case.objects.first().label)
        if writes == 13:
            assert Assignment.objects.exists()
        if writes < 18:
            leftovers.sweep_all()
            assert not (Case.objects.exists() or Seat.with_staged.exists() or Assignment.objects.exists())

    actions.open_round(world.admin, round)

    assert (Case.objects.count(), Seat.with_staged.count(), Assignment.objects.count()) == (10, 3, 30)
    assert len(world.rate(round, rater, world.answers(round))) == 10
    assert chain_state(world.admin).fault == ""


def test_raters_go_on_while_their_study_approves_opens_and_closes(committed, monkeypatch):
    world, rater = committed, committed.raters[0]
    first, second = world.round(), world.round(State.DRAWN)

    def rate():
        answer_next(rater, first, comment="A remark.")
        custody.unlock(actor_in(world.custodian.user, world.study.pk), PASSPHRASE, to="test")
        # Any other change would have to wait.
        with pytest.raises(Busy), locking.alone(world.study, wait=False):
            pass

    for owner, name in ((leaks, "final_check"), (seating, "stage_queue"), (Tally, "catch_up")):
        after_first(monkeypatch, owner, name, rate)
    review.approve_cases(world.custodian, second)
    actions.open_round(world.admin, second)
    actions.close_round(world.admin, first)

    assert world.study.audit_trail.get(action="round.closed").data["answers"] == first.comments_waiting == 3


def test_a_rater_who_answers_while_being_replaced_leaves_no_case_to_two_people(committed, monkeypatch):
    world, reserve = committed, add_reserve(committed)
    round = world.round()
    after_first(monkeypatch, seating, "stage_queue", lambda: answer_next(world.raters[0], round))

    with pytest.raises(WrongState, match="has just saved an answer"):
        seats.replace_rater(world.admin, round, seat_number=1, member_id=reserve)
    assert (Seat.with_staged.count(), Assignment.objects.count()) == (3, 30)

    assert seats.replace_rater(world.admin, round, seat_number=1, member_id=reserve).unanswered == 9
    assert [each.assigned for each in seats.progress(world.admin, round)] == [1, 10, 10, 9]


def test_the_blocks_that_waited_for_a_released_rater_are_counted_after_a_kill(world, monkeypatch):
    round = world.round(method=Method.PAIRS, flagged=20, controls=20, stop_early=True)
    for rater in world.raters[1:]:
        world.rate(round, rater, world.answers(round), most=10)
    with monkeypatch.context() as patch:
        patch.setattr(seating, "sweep", lambda round: None)
        seats.replace_rater(world.admin, round, seat_number=1, member_id=None)

    leftovers.sweep_all()

    round.refresh_from_db()
    assert (round.blocks_counted, Assignment.objects.filter(seat__number=1).count()) == (10 // BLOCK, 0)


def test_an_answer_and_a_second_rotation_in_the_middle_of_a_rotation_lose_nothing(committed, monkeypatch):
    world, round = committed, committed.round()
    backup = back_up(world.study)
    before = opened(world.study, backup)
    small_batches(monkeypatch, 8)

    def meanwhile():
        assert len(read_keys(world.study)) == 2
        answer_next(world.raters[0], round)
        custody.rotate_data_key(actor_in(world.custodian.user, world.study.pk))

    after_first(monkeypatch, datakey.DataKey, "seal", meanwhile)
    custody.rotate_data_key(world.custodian)

    assert (len(read_keys(world.study)), opened(world.study, backup)) == (1, {})
    assert opened(world.study, back_up(world.study)).items() >= before.items()
    assert [saved.answer for saved in current_ratings(round)] == [YES]


def test_a_rotation_or_a_shredding_that_is_killed_is_finished_by_the_chores(committed, monkeypatch):
    world, study = committed, committed.study
    world.round(State.ABANDONED)
    backup = back_up(study)
    before = opened(study, backup)
    small_batches(monkeypatch, 8)

    with killed_after(4):
        custody.rotate_data_key(world.custodian)
    assert (len(read_keys(study)), opened(study, back_up(study))) == (2, before)
    leftovers.sweep_all()
    assert (opened(study, backup), opened(study, back_up(study))) == ({}, before)

    with killed_after(12):
        retention.shred(world.admin, study_name=study.name)
    assert (read_keys(study), Chunk.objects.exists()) == ({}, True)
    leftovers.sweep_all()
    assert back_up(study) == []


def test_the_chores_delete_what_a_killed_load_left_once_no_load_can_still_need_it(world, monkeypatch):
    before = documents(world.study)
    sections.put(world.key, sections.new_name(), {"0": b"rows"})
    leftovers.sweep_all()
    assert len(documents(world.study)) == len(before) + 1

    monkeypatch.setattr(catalogue, "_ABANDONED_SECONDS", -60)
    leftovers.sweep_all()
    assert documents(world.study) == before


def test_bulk_writers_pause_outside_their_transactions(transactional_db, monkeypatch):
    study, pauses = Study.objects.create(), []
    monkeypatch.setattr(locking, "TURN", 1e-9)
    monkeypatch.setattr(locking, "IDLE", 3600)
    monkeypatch.setattr(locking.time, "sleep", lambda seconds: pauses.append((seconds, connection.in_atomic_block)))
    for _ in range(2):
        with locking.turn(study):
            pass
    seconds, in_transaction = pauses[-1]
    # SQLite's longest sleep between two tries.
    assert seconds > 0.1
    assert not in_transaction


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite keeps no log of statements")
def test_a_statement_that_postgresql_would_log_holds_no_value(db):
    assert sql.rows("SELECT current_query(), %s::text", "sealed") == [("SELECT current_query(), $1::text", "sealed")]
