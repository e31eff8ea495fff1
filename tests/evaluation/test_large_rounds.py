"""What keeps a large round cheap. The limits are lowered, so that a small round passes them."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import asdict, replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from blindpanel.errors import BadInput
from blindpanel.studies.locking import is_locked
from blindpanel.studies.roles import Role
from deidentify.keys.datakey import DataKey
from evaluation import exports, findings
from evaluation.bundle import building, trail
from evaluation.downloads import archive
from evaluation.methods.lists import abridging as lists
from evaluation.methods.scenarios import abridging as scatters
from evaluation.presentation import rounds
from evaluation.results import compute_results
from evaluation.views import auditor
from evaluation.views import results as views
from panel.core.answers import Answer
from panel.models import Rating, State
from panel.rating import answering
from panel.rounds import actions, scenarios
from panel.uploads.scenario_file import Scenario
from tests.evaluation import records
from tests.evaluation.spreadsheets import all_text
from tests.evaluation.test_results_page import RIVAL, release_all
from tests.world import TOOL, client_of


def words(result):
    sections = [replace(one, charts=[chart.alt for chart in one.charts]) for one in rounds.sections(result)]
    return [asdict(section) for section in sections]


def test_an_abridged_list_says_the_same(monkeypatch):
    monkeypatch.setattr(lists, "MOST_LENGTHS", 4)
    # The top three have no verdict, so the curves start at the fourth.
    record = records.answered(
        records.ranked(raters=1, flagged=60, controls=10),
        lambda person, seat: None if person < 3 else records.NO if person % 3 else records.YES,
    )
    whole = compute_results(record)
    abridged = lists.abridged(whole)
    assert [row["top"] for row in abridged["thresholds"]] == [1, 4, 6, 12, 24, 36, 48, 60]
    assert words(abridged) == words(whole)


def test_abridged_scatter_plots_say_the_same_and_keep_every_rating(monkeypatch):
    monkeypatch.setattr(scatters, "MOST_SCENARIOS", 10)
    monkeypatch.setattr(scatters, "SCORE_STEPS", 4)
    whole = compute_results(records.scenarios())
    abridged = scatters.abridged(whole)
    points = abridged["models"]["Linear"]["scatter"]["points"]
    assert len({score for score, _, _ in points}) <= 5
    assert sum(count for _, _, count in points) == 24 * 10
    assert words(abridged) == words(whole)


def test_later_views_open_no_rating_and_only_the_cases_that_they_show(world, monkeypatch):
    monkeypatch.setattr(findings, "CASES_A_PART", 2)
    monkeypatch.setattr(views, "CASES_A_PAGE", 3)
    monkeypatch.setattr(views, "COMMENTS_A_PAGE", 1)
    round = world.round()
    for label in sorted(world.answers(round))[:2]:
        answer = Answer(rating=1, of_interest=False)
        answering.save_answer(world.raters[0], round.number, label, answer, comment=f"Seen as {label}")
    actions.close_round(world.admin, round)
    release_all(world, round)
    findings.results_of(world.admin, round)

    opened, really_open = [], DataKey.open
    monkeypatch.setattr(DataKey, "open", lambda key, row: opened.append(row) or really_open(key, row))
    client = client_of(world.admin)
    page = client.get(round.url("results"), {"page": 2, "comments": 2}).text
    assert re.findall(r"Seen as ([\w-]+)", page) == [label]
    names = {row.name.removeprefix(round.stored("")) for row in opened}
    read = {name for name in names if name.startswith(("results/", "cases/"))}
    assert read == {"results/2/abridged", "cases/2/flagged-by", "cases/2/1", "cases/2/2"}

    for url in (round.url("report"), round.get_absolute_url(), reverse("exports", args=[world.study.pk])):
        assert client.get(url).status_code == 200
    assert client_of(world.custodian).get(round.url("comments")).status_code == 200
    assert not any(isinstance(row, Rating) for row in opened)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the size of a table")
def test_no_page_reads_through_the_audit_trail_to_find_a_step(world):
    round, client = world.usual_round(), client_of(world.admin)
    actions.close_round(world.admin, round)
    urls = [round.url("results"), round.url("report"), round.get_absolute_url(), world.study.get_absolute_url()]
    with CaptureQueriesContext(connection) as queries:
        for url in (*urls, reverse("exports", args=[world.study.pk])):
            assert client.get(url).status_code == 200
    by_action = [query["sql"] for query in queries if re.search(r'WHERE .*\."action"', query["sql"])]
    assert len(by_action) > 5
    for query in by_action:
        assert "entries_by_action" in str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {query}").fetchall())


def test_a_limited_analysts_pages_of_cases_hold_theirs_and_no_others(world, monkeypatch):
    monkeypatch.setattr(findings, "CASES_A_PART", 2)
    world.add_tool(RIVAL, shift=3)
    vendor, round = world.join("Vic", Role.ANALYST, tool=TOOL), world.round(tools=(TOOL, RIVAL))
    actions.close_round(world.admin, round)
    theirs = [case.code for case in findings.cases_of(world.admin, round) if list(case.ranks) != [RIVAL]]
    cases = findings.Cases(vendor, round)
    assert len(cases) == len(theirs) == 10
    assert [case.code for start in range(0, 10, 3) for case in cases[start : start + 3]] == theirs
    assert RIVAL not in str(list(cases))


def test_a_long_table_is_kept_as_csv_and_nothing_is_made_in_the_studys_lock(world, monkeypatch):
    round, calls = world.usual_round(State.CLOSED), Counter()

    def unlocked(module, name, function):
        def checked(*arguments):
            calls[name, is_locked()] += 1
            return function(*arguments)

        monkeypatch.setattr(module, name, checked)

    unlocked(findings, "compute_results", compute_results)
    unlocked(archive, "typeset", lambda report: b"")
    unlocked(exports, "write_xlsx", exports.write_xlsx)
    unlocked(building, "pack", building.pack)
    monkeypatch.setattr(exports, "MOST_ROWS_A_SHEET", 10)

    packed = zipfile.ZipFile(io.BytesIO(archive.study_archive(world.admin).data))
    assert calls == {(name, False): 1 for name in ("compute_results", "typeset", "write_xlsx", "pack")}
    assert [name for name in packed.namelist() if name.endswith(".csv")] == [
        "round-1/ratings.csv",
        "round-1/figures.csv",
    ]
    assert packed.read("round-1/ratings.csv") == exports.export(world.admin, round, "ratings.csv").data
    workbook = all_text(exports.export(world.admin, round, exports.WORKBOOK))
    assert "more than 10 rows, so it is only in ratings.csv" in workbook
    assert all(case.code in workbook for case in findings.cases_of(world.admin, round))


def test_the_audit_page_checks_part_of_a_long_trail_and_says_so(world, monkeypatch):
    world.round(State.FROZEN)
    monkeypatch.setattr(auditor, "CHECKED_AT_EACH_VIEW", 3)
    monkeypatch.setattr(auditor, "PAGE_SIZE", 2)
    hashed, really_hash = [], trail.entry_hash
    monkeypatch.setattr(trail, "entry_hash", lambda *entry: hashed.append(entry) or really_hash(*entry))
    client, entries = client_of(world.auditor), world.study.audit_trail
    last = entries.count()

    def page(**query):
        return client.get(reverse("audit", args=[world.study.pk]), query).text

    first = page()
    assert len(hashed) == 3
    assert f"3 of {last}" in first and "is whole" not in first and "?check=all" in first
    assert f"5 of {last}" in page(page=3)
    assert "The trail is whole" in page(check="all")

    entries.filter(number=1).update(actor=None)
    assert "Only part of the trail was checked" in page()
    for query in ({"check": "all"}, {"action": "study.created"}):
        assert "Entry 1 does not match its own hash" in page(**query)
    entries.filter(number=last - 2).update(previous="")
    assert f"Entry {last - 2} does not carry the hash of the one before it" in page()
    entries.filter(number=5).delete()
    assert f"Of the {last} entries, 1 is missing" in page()


def test_scenarios_that_would_outgrow_a_bundle_are_refused(world, monkeypatch):
    round = actions.start_round(world.admin, world.protocol("scenarios"))
    three = [Scenario(name, "A text", [], {"Alpha": 1, "Bravo": 2}) for name in "abc"]
    with pytest.raises(BadInput, match="longer than 200 characters"):
        scenarios.load_scenarios(world.admin, round, [*three, replace(three[0], name="d" * 201)])
    monkeypatch.setattr(scenarios, "MAX_OUTPUTS", 5)
    with pytest.raises(BadInput, match="With 3 scenarios, a round takes at most 1 model"):
        scenarios.load_scenarios(world.admin, round, three)
