"""What a rating asks of the database."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from blindpanel.errors import Forbidden, NotFound
from blindpanel.models import Member
from blindpanel.studies.access import actor_in
from panel.core.answers import Answer
from panel.rating import answering, lookups, queue
from tests.world import client_of

YES = Answer(rating=7, of_interest=True)


def statements(captured):
    """All but those that begin and end a transaction."""
    control = ("BEGIN", "COMMIT", "SAVEPOINT", "RELEASE")
    return [query["sql"] for query in captured if not query["sql"].startswith(control)]


def first_label(rater, round):
    return queue.resume_label(rater, queue.own_seat(rater, round.number))


@pytest.mark.parametrize("each_arm", [3, 25])
def test_saving_takes_ten_queries_and_the_next_page_six_in_a_round_of_any_size(world, each_arm):
    """Whole requests are counted, with the two queries of each for the session and the user."""
    round, client = world.round(flagged=each_arm, controls=each_arm), client_of(world.raters[0])
    page = client.post(round.url("resume")).url

    for _ in range(3):
        with CaptureQueriesContext(connection) as saving:
            page = client.post(page, {"kind": "judged", "rating": 7, "of_interest": "true"}).url
        assert len(statements(saving)) == 10
        with CaptureQueriesContext(connection) as showing:
            assert client.get(page).status_code == 200
        assert len(statements(showing)) == 6


def test_plain_sql_gives_the_same_objects_as_the_orm(world):
    round, rater = world.usual_round(), world.raters[0]
    label = first_label(rater, round)
    answering.save_answer(rater, round.number, label, YES)

    (member,) = actor_in(rater.user, world.study.pk).members
    (assignment,) = lookups.handed_assignments(member.pk, round.number, [label])

    for found in (member, member.study, assignment, assignment.case, assignment.seat, assignment.seat.round):
        expected = type(found).objects.get(pk=found.pk)
        for field in found._meta.concrete_fields:
            mine, theirs = getattr(found, field.attname), getattr(expected, field.attname)
            assert (mine, type(mine)) == (theirs, type(theirs)), field


def test_the_pace_is_that_of_the_latest_answers(world):
    round, rater = world.round(flagged=6, controls=6), world.raters[0]
    seat = queue.own_seat(rater, round.number)
    assert lookups.progress(seat.pk) == (0, 12, [])
    world.rate(round, rater, world.answers(round), most=10)
    start = timezone.now()
    for assignment in seat.assignments.filter(version=1):
        assignment.answered_at = start + timedelta(minutes=2 * assignment.position)
        assignment.save()

    assert queue.standing(seat) == queue.Standing(answered=10, total=12, at_most=False, minutes_left=4)


def test_a_rater_who_lost_the_role_during_the_request_saves_nothing(world):
    round, rater = world.usual_round(), world.raters[0]
    label = first_label(rater, round)
    Member.objects.filter(pk=rater.members[0].pk).update(removed_at=timezone.now())

    with pytest.raises(Forbidden, match="no longer hold"):
        answering.save_answer(rater, round.number, label, YES)


def test_a_round_number_past_any_integer_is_not_found(world):
    with pytest.raises(NotFound):
        answering.save_answer(world.raters[0], 10**30, "C1", YES)
