import csv
import io
import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from blindpanel.studies.roles import Role
from evaluation.bundle.trail import breaks
from panel.core.answers import Answer
from panel.models import State
from panel.rating import answering
from panel.rounds import documents
from tests.world import TOOL, client_of


def get(world, name="audit", **query):
    return client_of(world.auditor).get(reverse(name, args=[world.study.pk]), query)


def test_the_trail_is_paged_newest_first_in_words(world):
    world.usual_round(State.CLOSED)
    first, second = get(world), get(world, page=2)
    assert "The trail is whole" in first.text
    assert first.context["rows"][0]["wording"] == "Closed the round"
    assert second.context["rows"][-1]["wording"] == "Started the study"
    assert len(first.context["rows"]) + len(second.context["rows"]) == world.study.audit_trail.count()


def test_filters_narrow_the_page_and_its_download_alike(world):
    world.usual_round(State.CLOSED)
    world.round(State.FROZEN)
    today = timezone.now().date()

    def actions(**query):
        rows = list(csv.DictReader(io.StringIO(get(world, "audit-table", **query).text)))
        assert len(rows) == get(world, **query).context["page"].paginator.count
        return [row["action"] for row in rows]

    assert actions(round=2) == ["round.created", "round.frozen"]
    assert actions(person=world.auditor.user.pk) == ["member.joined", "round.witnessed"]
    assert actions(action="rating.saved", person=world.raters[0].user.pk) == ["rating.saved"] * 10
    assert actions(action="but-answers") == [action for action in actions() if action != "rating.saved"]
    assert actions(since=today - timedelta(1), until=today + timedelta(1)) == actions()
    assert actions(since=today + timedelta(2)) == actions(until=today - timedelta(2)) == []
    assert get(world, since="soon").status_code == get(world, "audit-table", round=9).status_code == 400


def test_the_whole_chain_downloads(world):
    chain = [json.loads(line) for line in get(world, "audit-chain").text.splitlines()]
    assert len(chain) == world.study.audit_trail.count()
    assert list(breaks(world.study.pk, chain)) == []


@pytest.mark.parametrize(
    ("tamper", "said"),
    [
        (lambda trail: trail.filter(number=4).update(actor=None), "Entry 4 does not match its own hash"),
        (lambda trail: trail.filter(number=4).delete(), "Entry 5 stands where entry 4 should"),
        (lambda trail: trail.last().delete(), "is not the one on the freeze receipt of Round 1"),
    ],
)
def test_a_changed_database_shows_as_a_broken_chain(world, tamper, said):
    world.round(State.FROZEN)
    tamper(world.study.audit_trail)
    page = get(world).text
    assert "The trail is broken" in page
    assert said in page


def test_before_close_the_trail_shows_no_case_arm_or_answer(world):
    round, rater = world.usual_round(), world.raters[0]
    drawn = documents.draw_of(round)
    for label in drawn.codes:
        answering.save_answer(rater, round.number, label, Answer(rating=9, of_interest=True))
    shown = "".join(get(world, name).text for name in ("audit", "audit-table", "audit-chain"))
    assert [word for word in [*drawn.codes, *drawn.codes.values(), "flagged", "of_interest"] if word in shown] == []
    saved = [entry.data for entry in world.study.audit_trail.filter(action="rating.saved")]
    assert {tuple(sorted(data)) for data in saved} == {("digest", "round")}
    assert len({data["digest"] for data in saved}) == 10


def test_a_receipt_is_for_those_who_follow_every_tool(world):
    round, vendor = world.round(State.FROZEN), world.join("Vic", Role.ANALYST, tool=TOOL)
    for name in ("receipt", "receipt-file"):
        actors = (world.admin, world.custodian, world.analyst, world.auditor, vendor, world.raters[0])
        assert [client_of(actor).get(round.url(name, "freeze")).status_code for actor in actors] == [200] * 4 + [
            403
        ] * 2
    client = client_of(world.auditor)
    assert client.get(round.url("receipt-file", "freeze")).json() == round.freeze_receipt
    assert [client.get(round.url("receipt", when)).status_code for when in ("close", "never")] == [409, 404]


def test_only_an_auditor_who_kept_the_receipt_witnesses_and_only_once(world):
    round = world.round(State.FROZEN)
    url, client = round.url("witness"), client_of(world.auditor)
    assert client_of(world.admin).post(url, {"kept": "on", "phrase": "mine"}).status_code == 403
    assert client.post(url, {"phrase": "too soon"}).status_code == 400
    assert client.post(url, {"kept": "on", "phrase": "seven herons"}).status_code == 302
    assert client.get(url).status_code == client.post(url, {"kept": "on", "phrase": "again"}).status_code == 409
    round.refresh_from_db()
    assert round.phrase == "seven herons"


def test_the_bundle_is_made_by_a_post_after_close(world):
    round, client = world.usual_round(), client_of(world.auditor)
    assert client.post(round.url("bundle")).status_code == 409
    world.advance(round, State.CLOSED)
    assert "Confidential" in client.get(round.url("bundle")).text
    assert not world.study.audit_trail.filter(action="round.bundled").exists()
    assert "round-1-bundle-confidential.zip" in client.post(round.url("bundle"))["Content-Disposition"]
