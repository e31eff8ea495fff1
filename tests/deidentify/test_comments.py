import pytest

from blindpanel.errors import BadInput, Forbidden, WrongState
from deidentify.redaction import terms
from panel.core.protocol import Method
from panel.models import State
from panel.rating import answering, comments
from panel.rounds import documents
from tests.world import full_name


def commented(world, method=Method.LIST):
    """A closed round in which each rater remarks on the item with person 0. Returns that item's label too."""
    round = world.usual_round(method=method)
    world.rate_all(round)
    persons, items = world.persons(round), documents.draw_of(round).items
    label = next(item.label for item in items if 0 in map(persons.get, item.cases))
    for rater in world.raters:
        text = f"This is {full_name(0)}, who may resign. Ask {full_name(20)}."
        answering.save_answer(rater, round.number, label, world.answers(round)[label], comment=text)
    return world.advance(round, State.CLOSED), label


def test_comments_reach_others_only_once_released(world):
    round, label = commented(world)
    assert (round.comments_waiting, comments.released_comments(world.admin, round)) == (3, {})
    first, second, _ = comments.open_comments(world.custodian, round, world.key)
    assert first.text == "This is [subject], who may resign. Ask [colleague 1]."
    assert full_name(0) in first.typed

    comments.release_comments(world.custodian, round, world.key, {first.id: "[subject] may resign.", second.id: None})

    round.refresh_from_db()
    assert round.comments_waiting == 1
    assert list(comments.comment_states(world.custodian, round).values()) == [False, False, True]
    for actor in (world.admin, world.analyst, world.auditor):
        (((seat, item), text),) = comments.released_comments(actor, round).items()
        assert (seat[0], item, text) == ("R", label, "[subject] may resign.")
    assert world.study.audit_trail.last().data == {"round": 1, "released": 1, "withheld": 1}


def test_a_released_comment_can_be_withheld_afterwards(world):
    round, _ = commented(world)
    first = comments.open_comments(world.custodian, round, world.key)[0]
    for text in (first.text, None):
        comments.release_comments(world.custodian, round, world.key, {first.id: text})
        assert round.comments_waiting == 2
    assert comments.released_comments(world.admin, round) == {}
    assert comments.open_comments(world.custodian, round, world.key)[0].withheld


@pytest.mark.parametrize(
    "text", ["Ask ZEPHYRINE QUEXBURY.", "Ask Quexbury.", "See zq70003", "staff.zq70004@example.com knows"]
)
def test_text_that_still_names_someone_releases_nothing(world, text):
    round, _ = commented(world)
    first, second, _ = comments.comment_states(world.custodian, round)
    with pytest.raises(BadInput, match="Comment 2 still names"):
        comments.release_comments(world.custodian, round, world.key, {first: "Fine.", second: text})
    assert comments.released_comments(world.admin, round) == {}


def test_of_all_that_redaction_hides_only_a_suspected_word_can_be_released(world):
    round, _ = commented(world)
    terms.change_terms(world.custodian, world.key, add=["bluebird"], replace=False)
    first, _, _ = comments.comment_states(world.custodian, round)
    for text in ("Call +44 20 7946 0958.", "Write to pat.doe@elsewhere.org.", "They led bluebird."):
        with pytest.raises(BadInput, match="Comment 1 still holds"):
            comments.release_comments(world.custodian, round, world.key, {first: text})
    comments.release_comments(world.custodian, round, world.key, {first: "Ask Zendrix for the logs."})
    assert list(comments.released_comments(world.admin, round).values()) == ["Ask Zendrix for the logs."]


def test_in_a_pair_nobody_is_called_subject_or_colleague(world):
    round, _ = commented(world, Method.PAIRS)
    text = comments.open_comments(world.custodian, round, world.key)[0].text
    assert text == "This is [person 1], who may resign. Ask [person 2]."


def test_comments_stay_shut_before_close_and_to_other_roles(world):
    with pytest.raises(WrongState):
        comments.open_comments(world.custodian, world.round(), world.key)
    round, _ = commented(world)
    with pytest.raises(Forbidden):
        comments.open_comments(world.admin, round, world.key)
    with pytest.raises(BadInput, match="no such comment"):
        comments.release_comments(world.custodian, round, world.key, {"R1": "Invented."})
    for actor in (world.custodian, world.raters[0]):
        with pytest.raises(Forbidden):
            comments.released_comments(actor, round)


def test_a_round_of_scenarios_has_no_comments_to_open(world):
    round = world.usual_round(State.CLOSED, "scenarios")
    assert comments.open_comments(world.custodian, round, world.key) == []
