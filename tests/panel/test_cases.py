"""Logs of several shapes, from their files to what a rater can fetch."""

import re
from datetime import date, timedelta

import numpy as np

from blindpanel.tables import write_csv
from deidentify.material import catalogue
from deidentify.redaction import terms
from deidentify.roster import raters
from panel.cases import publishing
from panel.cases.events import Wanted
from panel.cases.gathering.peers import peer_groups
from panel.cases.preparation import preparation_of
from panel.cases.prepared import PreparedCases
from panel.models import State
from panel.rounds import documents
from panel.uploads.material import MaterialUpload
from panel.uploads.roster import RosterUpload
from tests.restapi.api import Api
from tests.world import client_of, personal_id, upload

MONDAYS = [date(2025, 1, 6) + timedelta(weeks=week) for week in range(20)]


def load(world, source, header, rows, **options):
    upload(MaterialUpload(world.custodian), write_csv(header, rows), source=source, earlier="keep", **options)


def case_of(world, round, person):
    label = next(label for label, each in world.persons(round).items() if each == person)
    return publishing.preview(world.admin, round)[label][0]


def measures(log):
    return {measure["caption"]: measure for measure in log["measures"]}


def load_vpn(world):
    rows = []
    for n in range(60):
        own = [f"WKS-{4100 + n}", f"10.8.0.{n + 1}"]
        rows += [[personal_id(n), f"{day}T09:30:00+02:00", *own, "x@example.com", n * 7 % 13] for day in MONDAYS]
    rows.append([personal_id(0), "2025-05-06T23:30:00-05:00", "WKS-4101", "10.8.0.1", "zq@rival.example", 900])
    rows.append([personal_id(0), "2024-06-03T23:30:00+02:00", "WKS-4102", "10.8.0.1", "x@example.com", 5])
    load(world, "VPN", ["user", "timestamp", "hostname", "src_ip", "recipient", "megabytes"], rows, kind="log")


def test_a_log_is_cut_to_the_period_and_set_beside_the_whole_population(world):
    load_vpn(world)
    (log,) = case_of(world, world.round(State.DRAWN), 0)["logs"]

    found = measures(log)
    assert {caption: measure["total"] for caption, measure in found.items() if measure["total"]} == {
        "All events": 21,
        "At night": 1,
        "With an outside address": 1,
        "Hostname: not their usual": 1,
        "Megabytes, total": 900,
    }
    totals = [900, *(20 * (n * 7 % 13) for n in range(1, 60))]
    assert list(found["Megabytes, total"]["peers"].values()) == np.percentile(totals, [10, 50, 90]).tolist()
    assert found["At night"]["peers"] == found["With an outside address"]["peers"] == {"low": 0, "median": 0, "high": 0}
    assert log["hours"]["peers"]["low"][9] == log["weekdays"]["peers"]["low"][0] == 100
    assert "1 event with Hostname [device 2]; none in the 17 weeks before" in [each["text"] for each in log["changes"]]


def test_daily_totals_stand_in_for_events_and_peers_come_from_a_large_enough_group(world):
    rows = [[personal_id(n), day, 3 if n % 2 else 10] for n in range(60) for day in MONDAYS]
    load(world, "Badge", ["id", "day", "swipes"], rows, kind="log", count_column="swipes")
    roles = ["Chair" if n == 0 else "Clerk" if n % 2 else "Guard" for n in range(60)]
    rows = [[personal_id(n), roles[n], n * (7 if n % 2 else n) % 60, "FM"[n % 3 == 0]] for n in range(60)]
    load(world, "HR", ["id", "role", "training hours", "gender"], rows)
    catalogue.describe_source(world.custodian, world.key, catalogue.listed(world.study)[-1].number, peer_column="role")
    round = world.round(State.DRAWN)

    chair, clerk = case_of(world, round, 0), case_of(world, round, 1)

    assert (chair["peers"], clerk["peers"]) == ("all 60 people", "the 30 people with the same role")
    events = measures(clerk["logs"][0])["All events"]
    assert (events["total"], events["peers"]) == (60, {"low": 60, "median": 60, "high": 60})
    # The clerks have the odd numbers up to 59, and three of them lie below 7.
    assert clerk["facts"][-1] == {"field": "training hours", "text": "7", "median": 30, "percentile": 10}
    assert preparation_of(round).hidden == {"gender"}


def test_notes_keep_their_dates_and_every_case_its_layout(world):
    rows = [[personal_id(n), "AB"[n % 2], day, "Late"] for n in range(60) for day in MONDAYS[: 2 + n % 3]]
    rows[0][1] = ""
    rows.append([personal_id(0), "A", "", "Late"])
    upload(
        MaterialUpload(world.custodian),
        write_csv(["id", "role", "date", "event"], rows),
        earlier="replace",
        kind="notes",
    )

    case = case_of(world, world.round(State.DRAWN), 0)

    assert case["facts"] == [{"field": "role", "text": "A"}]
    late = [{"field": "event", "text": "Late"}]
    assert case["timeline"] == [{"date": day, "entries": late} for day in ("2025-01-06", "2025-01-13", "")]


def test_a_rare_kind_of_event_is_no_standing_fact(world):
    rows = [[personal_id(n), f"{day} 10:00", "allowed"] for n in range(60) for day in MONDAYS]
    rows.append([personal_id(0), "2025-05-06 11:00", "blocked"])
    load(world, "DLP", ["id", "time", "verdict", "pc"], [[*row, "PC-101"] for row in rows], kind="log")

    case = case_of(world, world.round(State.DRAWN, flagged=20, controls=20), 0)

    assert [fact["field"] for fact in case["facts"]] == ["team"]
    blocked = measures(case["logs"][0])["Verdict: blocked"]
    assert (blocked["total"], blocked["peers"]["high"]) == (1, 0)


def test_a_log_gathered_for_the_drawn_people_has_no_peers(world):
    round = world.round(State.FROZEN)
    world.draw(round)
    rows = [[personal_id(n), day, "Door"] for n in world.persons(round).values() for day in MONDAYS]
    load(world, "Badge", ["id", "day", "reader"], rows, kind="log")
    world.prepare(round)

    assert [measure["peers"] for measure in case_of(world, round, 0)["logs"][0]["measures"]] == [None, None]


def test_events_obey_the_blind(world):
    load_vpn(world)
    load(world, "Alerts", ["id", "day", "rule"], [[personal_id(0), MONDAYS[0], "Exfiltration"]], from_tool=True)
    round = world.round(State.DRAWN, repeats=1, raters_per_case=2)
    items = documents.draw_of(round).items
    previewed = publishing.preview_events(world.admin, round, items[0].label, Wanted(source=2))
    world.advance(round, State.OPEN)

    fetched, by_label = "", {}
    for rater in world.raters:
        client, api = client_of(rater), Api(rater)
        own = {each["label"] for each in api.all("list_cards")}
        for item in items:
            page = client.get(round.url("events", item.label), {"source": 2})
            assert page.status_code == (200 if item.label in own else 404)
            if item.label in own and item.label not in by_label:
                address = api.address("get_events", label=item.label)
                answer = client.get(address, {"source": 2}, headers={"Authorization": f"Bearer {api.token}"})
                by_label[item.label] = answer.json()
                fetched += page.text + answer.text + client.get(round.url("rate", item.label)).text
                assert client.get(round.url("events", item.label), {"source": 3}).status_code == 404

    assert by_label[items[-1].label] == by_label[items[0].label]
    assert by_label[items[0].label]["events"] == previewed.events
    assert "[device 1]" in fetched and "[IP address 1]" in fetched
    assert not re.search(r"(?i)WKS-41|10\.8\.0|ZQ700|rival|exfiltration|alerts", fetched)


def test_a_groups_sample_of_peers_is_the_same_whoever_else_was_drawn():
    codes = [f"{number:04}" for number in range(1000)]
    roles = {code: "Clerk" if code < "0400" else "Buyer" for code in codes}
    for drawn in (["0007"], ["0007", "0900"]):
        assert peer_groups(codes, drawn, "role", roles).first(200)[0] == codes[:80]


def test_a_rare_staff_number_or_term_among_a_logs_numbers_is_hidden(world):
    people = [[personal_id(n), 4820000 + n] for n in range(60)]
    upload(
        RosterUpload(world.custodian), write_csv(["employee_id", "payroll id"], people), alias_columns=["payroll id"]
    )
    raters.check_raters(world.custodian, world.key)
    terms.change_terms(world.custodian, world.key, add=["7719"])
    rows = [[personal_id(n), day, 20 * (n * 7 % 13) + week] for n in range(60) for week, day in enumerate(MONDAYS)]
    rows += [[personal_id(0), "2025-06-02", 4820007], [personal_id(0), "2025-06-03", 7719]]
    load(world, "Print", ["user", "day", "quantum"], rows, kind="log")
    round = world.round(State.DRAWN)

    label = next(label for label, person in world.persons(round).items() if person == 0)
    (cells,) = PreparedCases(round).case(label).tables[-1].cells.values()
    assert set(cells.values) == {*map(str, range(20)), "[colleague 1]", "[redacted]"}
    assert measures(case_of(world, round, 0)["logs"][0])["Quantum, total"]["total"] == sum(range(20))
