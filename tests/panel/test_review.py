"""From the draw to the opening."""

import csv
import io

import pytest

from blindpanel.errors import BadInput, WrongState
from blindpanel.tables import write_csv
from panel.cases import editing, publishing, review
from panel.cases.preparation import preparation_of
from panel.models import State
from panel.rating import queue
from panel.rounds import actions
from panel.uploads.material import MaterialUpload
from tests.world import full_name, personal_id, upload


def load(world, header, rows, earlier="replace"):
    upload(MaterialUpload(world.custodian), write_csv(header, rows), earlier=earlier)


def seen_by_a_rater(world, round):
    seat = queue.own_seat(world.raters[0], round.number)
    return {label: queue.card(seat, label).cases for _, label, _ in queue.overview(seat)}


def test_the_preview_is_what_raters_get(world):
    round = world.usual_round(State.DRAWN)
    previewed = publishing.preview(world.admin, round)

    world.advance(round, State.OPEN)

    assert seen_by_a_rater(world, round) == previewed
    (case,) = next(iter(previewed.values()))
    assert [fact["field"] for fact in case["facts"]] == ["team"]
    assert [event["date"] for event in case["timeline"]] == ["2025-03-04", "2025-06-17"]


@pytest.mark.parametrize("reason", ["", "Raters see it in their daily work."])
def test_a_copy_of_the_score_is_withheld_unless_the_admin_records_why_not(world, reason):
    load(world, ["id", "index"], [[personal_id(n), (60 - n) * 1.5] for n in range(60)], earlier="keep")
    round = world.round(State.DRAWN, flagged=10, controls=10)
    assert [leak.field for leak, _ in publishing.blinding_check(world.admin, round)] == ["index"]
    assert review.cases_to_review(world.custodian, round)[0].leaks == {}

    publishing.keep_field(world.admin, round, field="index", reason=reason)
    world.advance(round, State.OPEN)

    assert ("index" in str(seen_by_a_rater(world, round))) == bool(reason)


def test_scores_given_as_the_only_material_block_the_opening(world):
    load(world, ["id", "index"], [[personal_id(n), (60 - n) * 1.5] for n in range(60)], earlier="replace")
    round = world.round(State.DRAWN, flagged=10, controls=10)

    with pytest.raises(WrongState, match="empty cases"):
        world.advance(round, State.OPEN)


def test_material_for_one_arm_only_blocks_the_opening(world):
    load(world, ["id", "note"], [[personal_id(n), "Used a USB drive."] for n in range(5)])
    round = world.round(State.DRAWN)

    with pytest.raises(WrongState, match="one arm"):
        actions.open_round(world.admin, round)


def test_a_filled_in_worklist_is_material_for_the_drawn_people(world):
    round = world.round(State.FROZEN)
    world.draw(round)
    header, *rows = csv.reader(io.StringIO(review.worklist(world.custodian, round, world.key).decode("utf-8-sig")))
    persons = world.persons(round)
    assert header == ["case_label", "id", "name"]
    assert rows == [[label, personal_id(persons[label]), full_name(persons[label])] for label in sorted(persons)]

    load(world, [*header, "note"], [[*row, f"{row[2]} asked for a transfer."] for row in rows])
    world.prepare(round)
    world.advance(round, State.OPEN)

    facts = [case["facts"] for (case,) in seen_by_a_rater(world, round).values()]
    assert facts == [[{"field": "note", "text": "[subject] asked for a transfer."}]] * 10


def test_a_correction_is_counted_and_needs_a_new_approval(world):
    round = world.usual_round(State.DRAWN)
    label = min(world.persons(round))
    first, second = editing.case_rows(world.custodian, round, label)

    with pytest.raises(BadInput, match="Row 2 would name someone"):
        editing.edit_case(world.custodian, round, world.key, label, [first, second | {"note": f"Met {full_name(3)}."}])
    editing.edit_case(world.custodian, round, world.key, label, [first, second | {"note": "Missed a deadline."}])

    assert preparation_of(round).edits == 1
    with pytest.raises(WrongState, match="not approved"):
        actions.open_round(world.admin, round)
    review.approve_cases(world.custodian, round)
    world.advance(round, State.OPEN)
    assert "Missed a deadline." in str(seen_by_a_rater(world, round)[label])


def test_the_custodian_sees_whom_the_fields_single_out_and_can_withhold_them(world):
    load(world, ["id", "role", "note"], [[personal_id(n), "Clerk" if n else "Treasurer", "Late."] for n in range(60)])
    round = world.round(State.DRAWN)
    assert [world.persons(round)[label] for label in preparation_of(round).singled_out] == [0]

    review.withhold_fields(world.custodian, round, ["role"])
    review.approve_cases(world.custodian, round)
    world.advance(round, State.OPEN)

    assert "Treasurer" not in str(seen_by_a_rater(world, round))
