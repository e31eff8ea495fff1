"""A strict site takes a file only under a name that says what it holds, wherever the file comes in."""

import gzip
import io
import zipfile
from pathlib import Path

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from blindpanel.errors import BadInput
from blindpanel.web import stashed_file
from blindpanel.web.extensions import check_extension
from tests.evaluation.test_pilot import Pilot
from tests.forms import hidden_fields
from tests.restapi.api import Api
from tests.world import PASSPHRASE, client_of, material_file, roster_file, unlock

REFUSED = "name must say what it holds"
CSV = b"id,score\nA1,3\nB2,4\n"


def zipped(name, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


def parquet():
    buffer = io.BytesIO()
    pl.DataFrame({"id": ["A1"]}).write_parquet(buffer)
    return buffer.getvalue()


WORKBOOK = zipped("xl/workbook.xml", b"")
FILES = {
    "Quexbury 2025.03.CSV": CSV,
    "Quexbury.json": '[{"id": "A1"}]'.encode("utf-16"),
    "Quexbury.xlsx": WORKBOOK,
    "Quexbury.xls": (Path(__file__).parent / "blindpanel/invented_scores.xls").read_bytes(),
    "Quexbury.parquet": parquet(),
    "Quexbury.csv.gz": gzip.compress(CSV),
    "Quexbury.zip": zipped("folder/LOG.CSV", CSV),
}


@pytest.fixture
def strict(settings):
    settings.STRICT = True


@pytest.mark.parametrize("own_name", FILES)
def test_a_file_passes_under_its_own_extension_alone(strict, own_name):
    file = io.BytesIO(FILES[own_name])
    check_extension(own_name, file)
    assert file.tell() == 0
    for name in {*FILES, "Quexbury", "Quexbury.csv.exe", ""} - {own_name}:
        with pytest.raises(BadInput, match=REFUSED) as refusal:
            check_extension(name, file)
        assert own_name.lower().rpartition(".")[2] in str(refusal.value)
        assert "quexbury" not in str(refusal.value).lower()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("log.zip", zipped("log.exe", CSV), "packed file seems to hold CSV"),
        ("log.json.gz", gzip.compress(CSV), "packed file seems to hold CSV"),
        ("log.zip", zipped("log.csv", WORKBOOK), "Send this one unpacked"),
        ("log.zip", zipped("log.csv", CSV)[:40], "damaged"),
        ("log.csv.gz", gzip.compress(CSV)[:20], "damaged"),
    ],
    ids=range(5),
)
def test_what_is_packed_is_checked_too(strict, name, data, cause):
    with pytest.raises(BadInput, match=cause):
        check_extension(name, io.BytesIO(data))


def test_by_default_the_name_does_not_matter(world):
    body = {"file": roster_file(60), "passphrase": PASSPHRASE}
    assert Api(world.custodian)("load_roster", body, file_name="roster.xls")["counts"]["people"] == 60


def test_every_page_that_takes_a_file_checks_it(world, strict):
    cy = unlock(client_of(world.custodian), world.study)
    pages = [reverse(name, args=[world.study.pk]) for name in ("load-roster", "load-material", "coded-copy")]
    for page in [*pages, reverse("analysis", args=["roc"])]:
        assert REFUSED in cy.post(page, {"file": SimpleUploadedFile("notes.xls", material_file(60))}).text
        assert REFUSED not in cy.post(page, {"file": SimpleUploadedFile("notes.csv", material_file(60))}).text


def test_a_pilot_checks_each_file(db, strict):
    page = Pilot().send(scores=b'[{"employee_id": "ZQ70000", "score": 1}]')
    assert page.text.count(REFUSED) == 1


def test_a_file_in_pieces_is_checked_when_it_is_whole(world, strict, monkeypatch):
    data, api = material_file(60), Api(world.custodian)
    half = len(data) // 2 + 1
    monkeypatch.setattr(stashed_file, "PIECE_BYTES", half)
    upload = api("send_piece", {"file": data[:half], "piece": 0}, file_name="piece")
    body = upload | {"file": data[half:], "size": len(data), "passphrase": PASSPHRASE, "earlier": "keep"}
    assert REFUSED in api.refused(400, "load_material", body)["detail"]
    named = body | {"file_name": "notes.csv", "dry_run": True}
    assert api("load_material", named, file_name="piece")["counts"]["people"] == 60
    whole = {"file": data, "passphrase": PASSPHRASE, "dry_run": True}
    for sent in (whole, whole | {"upload": ""}):
        assert REFUSED in api.refused(400, "load_material", sent, file_name="notes.xls")["detail"]

    cy, page = unlock(client_of(world.custodian), world.study), reverse("load-material", args=[world.study.pk])
    ticket = f"{upload['upload']}.{len(data)}"
    preview = cy.post(page, {"ticket": ticket, "file_name": "notes.csv"})
    assert cy.post(page, {name: hidden_fields(preview)[name] for name in ("ticket", "name_words")}).status_code == 200
    refused = cy.post(page, {"ticket": ticket, "file_name": "notes.xls"})
    assert (refused.status_code, REFUSED in refused.text, 'type="file"' in refused.text) == (400, True, True)
