from uuid import uuid4

import pytest

from blindpanel.models import Member, User
from blindpanel.prepared import prepared
from tests.world import World


def members(study, role, after):
    return Member.objects.filter(study=study, role=role, pk__gt=after, removed_at=None).select_related("user")


prepared_members = prepared(members)


@pytest.fixture
def world(db):
    return World(loaded=False)


def test_a_prepared_query_gives_what_the_orm_gives(world):
    first = world.raters[0].members[0].pk
    asked = [(world.study.pk, "rater", 0), (world.study.pk, "rater", first), (world.study.pk, "admin", 0)]
    asked += [(uuid4(), "rater", 0), (world.study.pk, "rater' OR ''='", 0), (world.study.pk, "rater", 10**30)]

    found = [[(row.pk, row.created_at, row.user.name) for row in prepared_members(*values)] for values in asked]

    assert found == [[(row.pk, row.created_at, row.user.name) for row in members(*values)] for values in asked]
    assert [len(rows) for rows in found] == [3, 2, 1, 0, 0, 0]


def test_a_prepared_query_reads_afresh_in_one_statement(world, django_assert_num_queries):
    prepared_members(world.study.pk, "admin", 0)
    User.objects.filter(name="Ada").update(name="Adah")

    with django_assert_num_queries(1):
        assert [row.user.name for row in prepared_members(world.study.pk, "admin", 0)] == ["Adah"]
