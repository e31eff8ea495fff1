"""Loading a log and preparing cases take minutes and hold no lock. What a custodian does meanwhile must still hold."""

import pytest

from blindpanel.errors import WrongState
from blindpanel.studies import locking
from deidentify.keys import custody
from deidentify.keys.identity import NAMED
from deidentify.material import catalogue, loading, sections
from deidentify.storage import store
from panel.cases import editing, leaks, review
from panel.cases.preparation import find_preparation
from panel.models import State
from panel.rounds import actions
from panel.studies import objections
from panel.studies.identity_rotation import replace_identity_key
from panel.uploads.material import MaterialUpload
from tests.world import PASSPHRASE, material_file, personal_id, upload

NEW_PASSPHRASE = "six other words for a change"


def before_first(monkeypatch, owner, name, act):
    original = getattr(owner, name)

    def interrupted(*args, **kwargs):
        monkeypatch.setattr(owner, name, original)
        act()
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, interrupted)


def without_material(world):
    """As before a first load, when there is no list of sources either."""
    with locking.locked(world.study):
        for prefix in (NAMED + catalogue.SECTIONS, NAMED + catalogue.LISTING, catalogue.LISTING):
            store.drop(world.study, prefix)


def object_to(world, person):
    objections.record_objection(
        world.custodian, world.key, objections.find_person(world.custodian, world.key, personal_id(person))
    )


@pytest.mark.parametrize(("owner", "step"), [(sections, "turn"), (catalogue, "changing")])
def test_a_load_leaves_nothing_under_an_identity_key_that_is_replaced(world, monkeypatch, owner, step):
    without_material(world)

    def replace():
        replace_identity_key(world.custodian, passphrase=PASSPHRASE, new_passphrase=NEW_PASSPHRASE)
        assert store.names(world.study, NAMED + catalogue.SECTIONS) == []

    before_first(monkeypatch, owner, step, replace)
    with pytest.raises(WrongState, match="replaced"):
        upload(MaterialUpload(world.custodian), material_file(world.people))

    assert store.names(world.study, NAMED + catalogue.SECTIONS) == []
    assert catalogue.sources(custody.unlock(world.custodian, NEW_PASSPHRASE, to="test")) == []


def test_a_load_does_not_bring_in_someone_who_has_just_objected(world, monkeypatch):
    without_material(world)
    before_first(monkeypatch, loading.Writer, "counted", lambda: object_to(world, 0))

    with pytest.raises(WrongState, match="objection"):
        upload(MaterialUpload(world.custodian), material_file(world.people))

    assert store.names(world.study, NAMED + catalogue.SECTIONS) == []


def test_no_case_is_made_of_someone_who_has_just_objected(world, monkeypatch):
    round = world.round(State.FROZEN)
    actions.make_draw(world.admin, round, unwitnessed_reason="A test")
    drawn = next(iter(world.persons(round).values()))
    before_first(monkeypatch, leaks, "with_first_check", lambda: object_to(world, drawn))

    with pytest.raises(WrongState, match="objection"):
        review.prepare_cases(world.custodian, round, world.key)

    assert find_preparation(round) is None


def test_an_objection_whose_erasure_was_cut_short_leaves_the_case_empty(world, monkeypatch):
    round = world.round(State.FROZEN)
    actions.make_draw(world.admin, round, unwitnessed_reason="A test")
    label, drawn = next(iter(world.persons(round).items()))
    monkeypatch.setattr(loading, "erase_person", lambda *args: 1 / 0)
    monkeypatch.setattr("panel.cases.gathering.cases.people_at_a_time", lambda source: 1)
    with pytest.raises(ZeroDivisionError):
        object_to(world, drawn)

    review.prepare_cases(world.custodian, round, world.key)

    without_rows = [each for each in world.persons(round) if not editing.case_rows(world.custodian, round, each)]
    assert without_rows == [label]
