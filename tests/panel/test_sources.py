"""Case material as named sources: loading month by month, and reading it back."""

import gzip
from datetime import date

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from blindpanel.errors import BadInput, Question, WrongState
from blindpanel.models import Parcel
from blindpanel.studies.access import locked
from blindpanel.tables import blocks, unpacking
from blindpanel.web import stashed_file
from deidentify.keys.datakey import rotate
from deidentify.keys.erasing import erase_identities
from deidentify.keys.identity import keyring, put_named
from deidentify.material import catalogue, loading, reading, sections, sorting
from deidentify.models import Chunk
from deidentify.storage import store
from panel.uploads.material import MaterialUpload
from panel.uploads.roster import RosterUpload
from tests.panel.test_uploads import as_shown
from tests.restapi.api import Api
from tests.world import FAMILY, PASSPHRASE, client_of, personal_id, roster_file, unlock, upload

A, B = personal_id(0), personal_id(1)
JANUARY = f"""user,date,pc,activity,size
{A},01/13/2025 23:10:00,PC-11,Logon,5
{A},01/31/2025 09:00:00,PC-11,Logon,7
{A},01/31/2025 09:00:00,PC-11,Logon,7
{B},01/31/2025 05:59:59,PC-12,Logoff,1
"""


def load(world, text, source="Logons", **options):
    return MaterialUpload(world.custodian).load(
        MaterialUpload.table(text.encode()), {"source": source, **options}, world.key
    )


def source(world, name="Logons"):
    return catalogue.named(catalogue.sources(world.key), name)


def cells(world, column, name="Logons", **period):
    found = source(world, name)
    (key,) = (each.key for each in found.columns if each.name == column)
    return reading.rows(world.key, found, world.key.codes([A]), **period)[key].to_list()


def long_log(days=range(1, 21)):
    rows = [
        f"{personal_id(n)},03/{day:02}/2025 {n % 24:02}:15:00,PC-{n},Logon,{day}" for day in days for n in range(60)
    ]
    return "\n".join(["user,date,pc,activity,size", *rows, ""])


@pytest.fixture
def in_blocks(monkeypatch):
    """A file of a thousand rows takes every path that one of millions does."""
    monkeypatch.setattr(blocks, "SHORT_BYTES", 1000)
    monkeypatch.setattr(blocks, "_SAMPLED_BLOCKS", 1)
    monkeypatch.setattr(unpacking, "PIECE_BYTES", 16_000)
    monkeypatch.setattr(stashed_file, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(sorting, "BUCKETS", 4)
    monkeypatch.setattr(sorting, "HELD_BYTES", 20_000)
    monkeypatch.setattr(sorting, "GROUP_BYTES", 1)
    monkeypatch.setattr(sections, "PART_ROWS", 110)
    monkeypatch.setattr(reading, "_ROWS_AT_ONCE", 500)
    monkeypatch.setattr("panel.views.material.COUNTED_BYTES", 1000)


def test_a_log_is_understood_without_configuration(world):
    load(world, JANUARY)

    log = source(world)
    assert (log.kind, log.rows, log.people, log.first, log.last) == ("log", 4, 2, "2025-01-13", "2025-01-31")
    assert [column.role for column in log.columns] == ["time", "identifier", "category", "number"]
    days = pl.concat(reading.daily(world.key, log)).sort("event", "day").drop("code")
    assert days.rows() == [
        (date(2025, 1, 31), "Logoff", 1, 1, 1.0),
        (date(2025, 1, 13), "Logon", 1, 1, 5.0),
        (date(2025, 1, 31), "Logon", 2, 0, 14.0),
    ]
    assert cells(world, "size", first=date(2025, 1, 14)) == ["7", "7"]


def test_an_overlapping_month_in_another_layout_adds_only_its_new_rows(world):
    load(world, JANUARY)
    repeated = f"7,0;Logon;PC-11;2025-01-31 09:00;{A}\n"

    february = load(world, "SIZE;Activity;PC;Date;User\n" + repeated * 3, earlier="keep")
    # The source's first file says which comes first, the day or the month.
    load(world, f"user,date,pc,activity,size\n{A},02/03/2025 08:00,PC-11,Logon,9\n", earlier="keep")

    assert february.counts["already_loaded"] == 2
    assert cells(world, "date") == ["2025-01-13T23:10:00", *["2025-01-31T09:00:00"] * 3, "2025-02-03T08:00:00"]
    assert len(source(world).columns) == 4


def test_a_file_for_a_source_must_say_what_it_does_and_fit(world):
    load(world, JANUARY)
    with pytest.raises(Question, match="already a source"):
        load(world, JANUARY, source="logons")
    with pytest.raises(BadInput, match="new source"):
        load(world, f"user,date,door,result\n{A},2025-01-01,North,granted\n", earlier="keep")


def test_a_column_that_was_left_out_stays_out(world):
    load(world, JANUARY, fields=["date", "activity"])
    load(world, JANUARY.replace("2025", "2026"), earlier="keep")
    assert [column.name for column in source(world).columns] == ["date", "activity"]


def test_offsets_keep_the_local_hour_and_a_time_can_have_its_own_column(world):
    load(world, f"user,timestamp,result\n{A},2025-03-01T23:30:00-08:00,ok\n{A},2025-03-02T09:00:00+09:00,ok\n")
    load(world, f"user,Date,Time,door\n{A},14.03.2025,23:05,North\n{A},15.03.2025,,North\n", source="Doors")

    assert cells(world, "timestamp") == ["2025-03-02T09:00:00+09:00", "2025-03-01T23:30:00-08:00"]
    assert pl.concat(reading.daily(world.key, source(world)))["night"].to_list() == [1, 0]
    assert cells(world, "Date", "Doors") == ["2025-03-14T23:05:00", "2025-03-15"]


def test_daily_totals_stand_for_events_and_a_half_day_is_completed(world):
    def totals(*counts):
        rows = [f"{A},2025-03-0{day}T00:00:00Z,usb,{count}" for day, count in enumerate(counts, 1)]
        return "\n".join(["user,_time,action,count", *rows])

    for counts in [(40, 3), (40, 9, 2), (40, 3)]:
        load(world, totals(*counts), earlier="keep")

    days = pl.concat(reading.daily(world.key, source(world))).sort("day")
    assert (days["events"].to_list(), days["night"].sum(), source(world).rows) == ([40, 9, 2], 0, 3)


def test_the_roster_as_facts_defines_peers_and_a_fact_can_change_back(world):
    for role in ("Clerk", "Buyer", "Clerk", "Clerk"):
        load(world, f"id,role,O\n{A},{role},40\n{B},Chemist,26\n", source="Staff", earlier="keep")
    number = source(world, "Staff").number
    catalogue.describe_source(world.custodian, world.key, number, captions={"O": "Openness"}, peer_column="role")

    column, groups = reading.peer_groups(world.key, catalogue.sources(world.key))
    assert (column.name, groups) == ("role", dict(zip(world.key.codes([A, B]), ["Clerk", "Chemist"], strict=True)))
    assert (source(world, "Staff").kind, source(world, "Staff").rows) == ("facts", 4)

    load(world, f"id,O,Role\n{A},1,Clerk\n", source="Staff", earlier="replace")
    assert ([each.title for each in source(world, "Staff").columns], source(world, "Staff").peer_column) == (
        ["Openness", "Role"],
        "Role",
    )


@pytest.mark.parametrize(
    ("column", "value", "answer", "from_tool"),
    [
        ("ensemble_score", lambda n: n % 5, False, True),
        ("index", lambda n: 60 - n, False, True),
        ("performance score", lambda n: n % 5, None, False),
        ("files", lambda n: n % 5, True, True),
    ],
)
def test_a_source_that_holds_a_score_is_a_tools(world, column, value, answer, from_tool):
    load(world, "\n".join([f"id,{column}", *(f"{personal_id(n)},{value(n)}" for n in range(60))]), from_tool=answer)
    assert catalogue.listed(world.study)[-1].from_tool is from_tool
    if from_tool and not answer:
        with pytest.raises(BadInput, match="holds a score"):
            catalogue.describe_source(world.custodian, world.key, source(world).number, from_tool=False)


@pytest.mark.parametrize("name", [f"About {FAMILY[0]}", f"Export {A.lower()}"])
def test_a_sources_name_names_nobody(world, name):
    with pytest.raises(BadInput, match="name or an ID"):
        load(world, JANUARY, source=name)


def test_a_long_log_is_stored_whole_once_and_opened_in_part(world, in_blocks, monkeypatch):
    # Its first block has only days that could be months.
    first = load(world, long_log(range(1, 16)) + "NOBODY,03/15/2025 01:00:00,PC-1,Logon,1\n")
    second = load(world, long_log(), earlier="keep")

    log = source(world)
    assert (first.left_out, second.counts["already_loaded"], log.rows, log.people) == ([902], 900, 1200, 60)
    frames = list(reading.daily(world.key, log))
    assert len(frames) > 1
    assert sum(frame["code"].n_unique() for frame in frames) == 60
    # The hours 22, 23 and 0 to 5 are those of 22 people.
    assert pl.concat(frames).select("events", "night", "n3").sum().row(0) == (1200, 22 * 20, 60 * 210)
    machines = pl.concat(reading.values(world.key, log)).filter(column="c1")
    assert machines["events"].to_list() == [20] * 60

    opened, get = [], sections.get
    monkeypatch.setattr(sections, "get", lambda *piece: opened.append(piece) or get(*piece))
    assert cells(world, "size") == [str(day) for day in range(1, 21)]
    assert len(opened) <= 3 < sum(len(section.parts) for section in log.sections)


def test_a_long_log_may_be_mostly_about_others_and_about_machines(world, in_blocks):
    rows = [f"{personal_id(n % 200)},{'system' if n >= 800 else 'user'},2025-03-01,{n}" for n in range(1000)]
    loaded = load(world, "\n".join(["risk_object,risk_object_type,date,size", *rows]))
    assert loaded.counts == {"rows": 240, "people": 60, "rows_left_out": 760}


@pytest.mark.parametrize("earlier", ["keep", "replace"])
def test_a_failure_late_in_a_file_leaves_everything_as_it_was(world, in_blocks, earlier):
    load(world, JANUARY)
    before = set(Chunk.objects.values_list("pk", flat=True))

    with pytest.raises(BadInput, match="line 1202"):
        load(world, long_log() + f"{A},soon,PC-1,Logon,1\n", earlier=earlier)

    assert set(Chunk.objects.values_list("pk", flat=True)) == before


def test_of_two_loads_at_once_the_second_is_refused_and_leaves_nothing(world):
    load(world, JANUARY)
    slow = MaterialUpload(world.custodian)
    people = slow.people(world.key)
    parsed, understood = slow.read(slow.table(long_log().encode()), people, {"source": "Logons", "earlier": "keep"})
    load(world, long_log(), earlier="keep")
    before = Chunk.objects.count()

    with pytest.raises(WrongState, match="meanwhile"):
        slow.add(parsed, people, understood, world.key)

    assert (source(world).rows, Chunk.objects.count()) == (1204, before)


def test_sources_outlast_a_new_key_and_a_new_roster_but_not_the_identities(world, django_capture_on_commit_callbacks):
    load(world, JANUARY)
    with locked(world.study):
        rotate(world.custodian)
    vars(world.key.study).update(key_id=world.study.key_id)
    with django_capture_on_commit_callbacks(execute=True):
        upload(RosterUpload(world.custodian), roster_file(10))
    assert cells(world, "size") == ["5", "7", "7"]
    assert [each.people for each in catalogue.listed(world.study)] == [10, 2]

    with locked(world.study):
        erase_identities(world.custodian)
    assert store.names(world.study, "named/") == store.names(world.study, "sources") == []


def test_one_person_can_be_erased(world):
    load(world, JANUARY)
    (code,) = world.key.codes([A])

    assert loading.erase_person(world.custodian, world.key, code) == 3 + 2

    assert (source(world).rows, source(world).first) == (1, "2025-01-31")
    for name in store.names(world.study, "named/sections/"):
        assert code not in sections.unpack(sections.get(world.key, *name.split("/")[2:]))["code"]


def test_files_of_the_first_release_become_sources(world):
    catalogue.remove_source(world.custodian, world.key, 1)
    codes = world.key.codes([A, B])
    files = [
        {"codes": codes, "fields": {"when": ["2025-01-02T23:00:00+01:00", ""], "pc": ["x", "y"]}, "date_field": "when"},
        {"codes": codes, "fields": {"team": ["Sales", "Payroll"], "pay": ["1,250", "7"]}, "date_field": None},
    ]
    with locked(world.study):
        for number, file in enumerate(files):
            put_named(world.study, f"material/{number}", file)

    assert (cells(world, "when", "Log"), cells(world, "pay", "Facts")) == (["2025-01-02T23:00:00+01:00"], ["1,250"])
    assert (catalogue.has_old_files(world.study), keyring(world.study).material_rows) == (False, 4)


def test_the_page_asks_about_the_tool_and_offers_next_months_file_to_its_source(world):
    cy, url = unlock(client_of(world.custodian), world.study), reverse("load-material", args=[world.study.pk])
    page = cy.post(url, {"file": SimpleUploadedFile(f"{FAMILY[0]} vpn 2025.csv.gz", gzip.compress(JANUARY.encode()))})

    assert "answer the marked question" in cy.post(url, as_shown(page) | {"confirm": "", "from_tool": ""}).text
    assert cy.post(url, as_shown(page) | {"confirm": ""}).status_code == 302
    page = cy.post(url, {"file": SimpleUploadedFile("export.csv", long_log().encode())})
    assert cy.post(url, as_shown(page) | {"confirm": ""}).status_code == 302

    assert [(each.name, each.rows) for each in catalogue.listed(world.study)] == [("Notes", 120), ("VPN", 1204)]
    data = reverse("data", args=[world.study.pk])
    assert "13 Jan 2025 to 20 Mar 2025" in cy.get(data).text
    assert "VPN" not in client_of(world.analyst).get(data).text


def test_the_preview_of_a_tools_alerts_names_nobody(world):
    cy, url = unlock(client_of(world.custodian), world.study), reverse("load-material", args=[world.study.pk])
    page = cy.post(url, {"file": SimpleUploadedFile("alerts.csv", f"user,risk_score\n{A},99\n{B},3\n".encode())})
    assert "kept from raters" in page.text
    assert A not in page.text


def test_the_api_takes_a_large_file_in_pieces_and_misses_none(world, in_blocks):
    custodian, data = Api(world.custodian), long_log().encode()
    pieces = [data[start : start + 20_000] for start in range(0, len(data), 20_000)]
    ticket = custodian("send_piece", {"file": pieces[0], "piece": 0})
    body = ticket | {
        "file": pieces[-1],
        "size": len(data),
        "passphrase": PASSPHRASE,
        "source": "Logons",
        "from_tool": True,
    }
    assert "did not arrive" in custodian.send("load_material", body).json()["detail"]
    for number, piece in enumerate(pieces[:-1]):
        custodian("send_piece", ticket | {"file": piece, "piece": number})
    assert not any(A.encode() in bytes(parcel.sealed) for parcel in Parcel.objects.all())

    assert custodian("load_material", body | {"dry_run": True})["counts"] == {"rows": 1200, "people": 60}
    custodian("load_material", body)

    listed = custodian("list_sources")["results"][-1]
    assert (listed["name"], listed["rows"], listed["from_tool"]) == ("Logons", 1200, True)
    assert "did not arrive" in custodian.send("load_material", body | {"dry_run": True}).json()["detail"]


def test_the_last_few_rows_of_a_long_log_keep_their_time_of_day(world, in_blocks, monkeypatch):
    text = long_log(range(13, 21)).replace(",size", ",count")
    monkeypatch.setattr(unpacking, "PIECE_BYTES", len(text))
    load(world, text + f"{A},03/21/2025 23:15:00,PC-0,Logon,1000\n")

    days = pl.concat(reading.daily(world.key, source(world)))
    assert days.filter(day=date(2025, 3, 21)).select("events", "night").row(0) == (1000, 1000)
