import re

import pytest

from blindpanel.errors import Forbidden, NotFound, WrongState
from blindpanel.studies.roles import Role
from deidentify.models import Chunk
from evaluation import findings
from evaluation.exports import EXPORTS, export
from evaluation.findings import cases_of, results_of
from evaluation.views import results as views
from panel.models import State
from panel.rating import answering, comments
from panel.rounds import actions, documents
from tests.evaluation.spreadsheets import all_text
from tests.world import TOOL, World, client_of, full_name

RIVAL = "Rivalscope"


def release_all(world, round):
    opened = comments.open_comments(world.custodian, round, world.key)
    comments.release_comments(world.custodian, round, world.key, {one.id: one.text for one in opened})


def test_the_page_opens_with_the_papers_example(db):
    world = World(people=5000, raters=1)
    round = world.round(flagged=50, controls=50)
    control = max(world.persons(round).values())
    world.rate_all(round, of_interest=lambda person: person < 24 or person == control)
    actions.close_round(world.admin, round)

    page = client_of(world.admin).get(round.url("results")).text
    sentence = "would look closer at 24 of its 50 people, and at 1 of 50 picked at random"
    assert page.count(sentence) == 1
    assert page.index(f"{TOOL} picks better than chance.") < page.index(sentence) < page.index("<details")
    assert "<details open" not in page and page.count("<img") == page.count('loading="lazy"')
    assert "95% interval: 4.47 to 468.89" in page
    assert "Simulated" not in page


@pytest.mark.parametrize("method", ["list", "pairs", "scenarios"])
def test_every_chart_on_the_page_is_served(world, method):
    round = world.usual_round(State.CLOSED, method)
    client = client_of(world.analyst)
    addresses = re.findall(r'<img src="([^"]+)" alt="[^"]+"', client.get(round.url("results")).text)
    assert addresses
    for address in addresses:
        assert b"<svg" in client.get(address).content
    assert client.get(round.url("result-chart", "other")).status_code == 404


def test_results_are_computed_once_and_kept_sealed(world, monkeypatch):
    round = world.usual_round(State.CLOSED)
    first = results_of(world.admin, round)
    monkeypatch.setattr(findings, "compute_results", lambda record: {"computed": "again"})
    assert results_of(world.auditor, round) == first
    assert not any(b"enrichment_ratio" in bytes(chunk.sealed) for chunk in Chunk.objects.all())
    assert world.study.audit_trail.filter(action="round.results_stored").count() == 1


def test_a_kept_result_still_needs_the_role_and_the_state(world):
    closed = world.usual_round(State.CLOSED)
    results_of(world.admin, closed)
    for actor in (world.custodian, world.raters[0]):
        with pytest.raises(Forbidden):
            results_of(actor, closed)
    for state in (State.OPEN, State.ABANDONED):
        with pytest.raises(WrongState):
            cases_of(world.admin, world.round(state))


def test_cases_are_listed_in_code_order_a_page_at_a_time(world, monkeypatch):
    round = world.usual_round(State.CLOSED)
    monkeypatch.setattr(views, "CASES_A_PAGE", 6)
    client, codes = client_of(world.admin), sorted(documents.draw_of(round).codes.values())
    pages = "".join(client.get(round.url("results"), {"page": number}).text for number in (1, 2))
    assert re.findall("|".join(codes), pages) == codes
    assert (pages.count("<td>Of interest</td>"), pages.count("<td>Not of interest</td>")) == (3, 7)


def test_links_follow_the_role(world):
    round = world.usual_round(State.CLOSED)
    for actor, oversees in ((world.admin, True), (world.auditor, True), (world.analyst, False)):
        page = client_of(actor).get(round.url("results")).text
        assert [round.url(name) in page for name in ("report", "bundle")] == [oversees] * 2


def test_simulated_results_are_marked_on_every_page(world):
    round = world.usual_round(State.CLOSED)
    world.study.simulated = True
    world.study.save(update_fields=["simulated"])
    client = client_of(world.admin)
    for url in (round.url("results"), round.url("report"), f"{world.study.get_absolute_url()}exports/"):
        assert "No expert gave these answers" in client.get(url).text


def test_a_comment_appears_only_once_it_is_released(world):
    round = world.usual_round()
    label, answer = next(iter(world.answers(round).items()))
    answering.save_answer(world.raters[0], round.number, label, answer, comment=f"<b>Ask</b> {full_name(59)} about it")
    actions.close_round(world.admin, round)

    def shown():
        page = client_of(world.analyst).get(round.url("results")).text
        return page, export(world.analyst, round, "comments.csv").data.decode()

    assert not any("about it" in text for text in shown())
    release_all(world, round)
    page, table = shown()
    assert "&lt;b&gt;Ask&lt;/b&gt;" in page
    assert f"{label},R1,<b>Ask</b>" in table
    assert full_name(59) not in page + table


def test_an_analyst_limited_to_a_tool_gets_nothing_of_a_rival(world):
    world.add_tool(RIVAL, shift=3)
    vendor = world.join("Vic", Role.ANALYST, tool=TOOL)
    round = world.round(tools=(TOOL, RIVAL), repeats=2)
    for label, answer in world.answers(round).items():
        answering.save_answer(world.raters[0], round.number, label, answer, comment=f"Seen as {label}")
    world.advance(round, State.CLOSED)
    release_all(world, round)

    client, drawn = client_of(vendor), documents.draw_of(round)
    page = client.get(round.url("results")).text
    charts = [client.get(address).text for address in re.findall(r'<img src="([^"]+)"', page)]
    seen = "".join([page, *charts, *(all_text(export(vendor, round, offer.name)) for offer in EXPORTS)])
    theirs = drawn.flagged_labels[RIVAL] - drawn.flagged_labels[TOOL]
    repeats = {item.label for item in drawn.items if item.cases[0] in theirs}
    assert len(theirs) == 3
    assert not [secret for secret in (RIVAL, *repeats, *(drawn.codes[label] for label in theirs)) if secret in seen]
    assert "13 cases" not in seen
    assert all(code in page for code in (*drawn.flagged[TOOL], *drawn.controls))
    assert client.get(round.url("result-chart", "ranking")).status_code == 404
    assert client.get(round.url("report")).status_code == 403


def test_a_limited_analyst_gets_nothing_of_a_round_without_their_tool(world):
    world.add_tool(RIVAL)
    vendor, round = world.join("Vic", Role.ANALYST, tool=RIVAL), world.round(State.CLOSED)
    for offer in EXPORTS:
        with pytest.raises(NotFound):
            export(vendor, round, offer.name)
    assert "nothing to export" in client_of(vendor).get(f"{world.study.get_absolute_url()}exports/").text
