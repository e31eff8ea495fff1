"""A whole study runs through its pages with known names. None may rest on the server, or reach the wrong person."""

import io
import logging
import re
import tempfile
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from pypdf import PdfReader

from blindpanel.tables import write_csv
from deidentify.keys import custody
from deidentify.keys.datakey import DataKey, sealed_models
from deidentify.roster import raters
from deidentify.storage import store
from evaluation.exports import EXPORTS
from panel.models import State
from panel.rating import comments, queue
from panel.rounds import actions, documents
from panel.studies import tools
from tests.panel.test_uploads import as_shown
from tests.world import FAMILY, GIVEN, PASSPHRASE, TOOL, World, client_of, full_name, personal_id, roster_file

PEOPLE = 60
FILE_NAME = "Quexbury-export.csv"
PLANTED = re.compile("|".join([*GIVEN, *FAMILY, r"ZQ700\d\d", PASSPHRASE]).encode(), re.IGNORECASE)


def score(person):
    return 731_000.25 - 13 * person


def material():
    """Over 2.5 MB, at which size Django would spool an upload to disk."""
    notes = [
        "{name} copied {id}_payroll.xlsx to a drive.",
        "Sent mail to staff.{id}@example.com after {NAME}'s review.",
        "Signed in as CORP\\{id}; {other} complained.",
    ]
    rows = []
    for n in range(PEOPLE):
        blanks = {"name": full_name(n), "NAME": full_name(n).upper(), "id": personal_id(n), "other": full_name(n + 7)}
        rows += [
            [personal_id(n), full_name(n), f"2025-0{k + 1}-01", note.format(**blanks)] for k, note in enumerate(notes)
        ]
    return write_csv(["employee_id", "name", "date", "note"], rows) + b",,,\n" * 700_000


def readable(data):
    """A file's bytes, with what a zip or a PDF would hide from a search."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return b"".join(archive.read(name) for name in archive.namelist())
    if data.startswith(b"%PDF"):
        return "".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages).encode()
    return data


def on_the_server(study, folders):
    """Every row and file, and everything that the data key opens."""
    rows = [row for model in apps.get_models() for row in model._default_manager.values_list()]
    cells = [
        bytes(cell) if isinstance(cell, bytes | memoryview) else str(cell).encode() for row in rows for cell in row
    ]
    opened = [DataKey(study).open(row) for model in sealed_models() for row in model._default_manager.all()]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files += filter(Path.is_file, database.parent.glob(f"{database.name}*"))
    return b"\n".join([*cells, *opened, *(path.read_bytes() for path in files)])


def fetched(response):
    return f"{response.headers} {response.cookies}".encode() + readable(response.getvalue())


@pytest.mark.real_argon2
@pytest.mark.parametrize("method", ["list", "pairs"])
def test_no_planted_name_is_stored_logged_exported_or_shown_to_a_rater(
    transactional_db, method, key_folder, tmp_path, monkeypatch, caplog, capfd
):
    caplog.set_level(logging.DEBUG)
    if connection.vendor == "sqlite":
        # Earlier tests share this file, and may have left the same invented names in it on purpose.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    temporary, made = tmp_path / "temporary", []
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    # A temporary file may be gone, or nameless, by the time of the search.
    for maker in ("TemporaryFile", "NamedTemporaryFile", "SpooledTemporaryFile"):
        monkeypatch.setattr(tempfile, maker, lambda *args, **kwargs: made.append(kwargs))
    monkeypatch.setattr("django.core.files.temp.NamedTemporaryFile", tempfile.NamedTemporaryFile)

    world = World(people=PEOPLE, loaded=False)
    study, cy = world.study, client_of(world.custodian)
    custody.create_key(world.custodian, passphrase=PASSPHRASE)
    tool = tools.describe_tool(world.admin, name=TOOL, indicators="USB use", risk_metric="Weighted sum")
    scores = write_csv(["id", "name", "score"], [[personal_id(n), full_name(n), score(n)] for n in range(PEOPLE)])
    for page, data in [("load-roster", roster_file(PEOPLE)), ("load-scores", scores), ("load-material", material())]:
        url = reverse(page, args=[study.pk, tool.pk] if page == "load-scores" else [study.pk])
        refused = cy.post(url, {"file": SimpleUploadedFile(FILE_NAME, data[:900] + b'\n"'), "passphrase": PASSPHRASE})
        assert refused.status_code == 400
        assert not PLANTED.search(fetched(refused))
        preview = cy.post(url, {"file": SimpleUploadedFile(FILE_NAME, data), "passphrase": PASSPHRASE})
        assert not PLANTED.search(on_the_server(study, [key_folder, temporary]))
        assert cy.post(url, as_shown(preview) | {"confirm": "", "passphrase": PASSPHRASE}).status_code == 302
    raters.check_raters(world.custodian, world.key)

    # The second round shows that the first one's results teach a rater nothing either.
    world.round(State.CLOSED, method)
    round, ray = world.round(State.OPEN, method), client_of(world.raters[0])
    answer = {"rating": "7", "of_interest": "true"} if method == "list" else {"choice": "left"}
    by_rater = [ray.get(url) for url in ("/", study.get_absolute_url(), round.url("queue"))]
    for _, label, _ in queue.overview(queue.own_seat(world.raters[0], round.number)):
        url = round.url("rate", label)
        by_rater.append(ray.get(round.url("events", label)))
        by_rater += [ray.get(url), ray.post(url, answer | {"comment": f"This must be {full_name(2)}."}), ray.get(url)]
    actions.close_round(world.admin, round)
    by_rater += [ray.get(url) for url in (study.get_absolute_url(), round.url("queue"), round.url("results"))]

    seen = b"".join(map(fetched, by_rater))
    assert b"[subject]" in seen
    assert not PLANTED.search(seen)
    secrets = [
        *documents.draw_of(round).codes.values(),
        *(f"{score(n):.0f}" for n in range(PEOPLE)),
        TOOL,
        "flagged",
        "control",
    ]
    assert [secret for secret in secrets if re.search(rf"\b{secret}\b".encode(), seen)] == []

    assert not PLANTED.search(on_the_server(study, [key_folder, temporary]))
    waiting = comments.open_comments(world.custodian, round, world.key)
    comments.release_comments(world.custodian, round, world.key, {each.id: each.text for each in waiting})
    aud = client_of(world.auditor)
    exports = [aud.post(round.url("export"), {"file": offer.name}) for offer in EXPORTS]
    exports += [
        aud.post(round.url("bundle")),
        *(aud.get(round.url(name)) for name in ("results", "report")),
        aud.post(round.url("report-pdf")),
    ]
    exports += [aud.get(reverse(name, args=[study.pk])) for name in ("audit", "audit-table", "audit-chain")]
    assert {response.status_code for response in exports} == {200}
    exported = b"".join(map(fetched, exports))
    assert b"This must be [" in exported
    assert not PLANTED.search(exported)

    assert not PLANTED.search(on_the_server(study, [key_folder, temporary]))
    assert not PLANTED.search((caplog.text + "".join(capfd.readouterr())).encode())
    assert made == []
    # The search does find the names where they are meant to be.
    assert store.has(study, "named/roster")
    assert PLANTED.search(str(world.key.get_named("roster")).encode())
