"""Choose a file, see a preview, confirm."""

import re
from datetime import timedelta
from unittest.mock import Mock

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from blindpanel.errors import BadInput
from blindpanel.models import Parcel
from blindpanel.tables import read_table, write_csv
from blindpanel.web import stash
from deidentify.keys.identity import NAMED, keyring
from deidentify.roster import groupings, raters
from deidentify.roster.directory import CODE_TYPE
from deidentify.storage import store
from deidentify.storage.columns import get_column
from panel.core.protocol import Method
from panel.uploads.groups import GroupsUpload
from panel.uploads.outcomes import OutcomesUpload
from panel.uploads.roster import RosterUpload
from panel.uploads.scenarios import ScenariosUpload
from panel.uploads.scores import ScoredRosterUpload, ScoresUpload
from tests.world import (
    PASSPHRASE,
    TOOL,
    client_of,
    full_name,
    personal_id,
    roster_file,
    scenarios_file,
    scores_file,
    upload,
)


def choose(client, url, data):
    return client.post(url, {"file": SimpleUploadedFile("file.csv", data), "passphrase": PASSPHRASE})


def as_shown(page):
    """What a browser would send back from the preview, untouched."""
    form = page.context["form"]
    hidden = dict(re.findall(r'name="(ticket|seen)" value="([\w.]*)"', page.text))
    if place := page.context.get("place"):
        hidden |= {name: place.initial.get(name) or "" for name in place.fields} | {"from_tool": "no"}
    return hidden | {"offered": list(form.fields)} | {name: form.initial.get(name) or [] for name in form.fields}


@pytest.fixture
def cy(world):
    return client_of(world.custodian)


def scores_url(world):
    return reverse("load-scores", args=[world.study.pk, world.tool.pk])


def test_nothing_is_stored_until_the_preview_is_confirmed_with_the_passphrase(world, cy):
    url = reverse("load-roster", args=[world.study.pk])
    form = as_shown(choose(cy, url, roster_file(65))) | {"confirm": ""}
    assert {full_name(0).encode() in bytes(parcel.sealed) for parcel in Parcel.objects.all()} == {False}

    assert "not the passphrase" in cy.post(url, form | {"passphrase": "a wrong one"}).text
    assert keyring(world.study).people == 60

    assert cy.post(url, form | {"passphrase": PASSPHRASE}).status_code == 302
    assert keyring(world.study).people == 65
    assert not Parcel.objects.exists()
    assert "already completed" in cy.post(url, form | {"passphrase": PASSPHRASE}).text


def test_a_changed_column_is_previewed_before_it_is_loaded(world, cy):
    data = write_csv(["id", "score", "older"], [[personal_id(n), n, n % 2] for n in range(60)])
    changed = as_shown(choose(cy, scores_url(world), data)) | {"confirm": "", "score_column": "older"}

    page = cy.post(scores_url(world), changed)

    assert "Not loaded yet" in page.text
    assert page.context["understood"].counts["different_scores"] == 2
    assert cy.post(scores_url(world), as_shown(page) | {"confirm": ""}).status_code == 302


def test_the_preview_says_when_a_roster_has_no_names(world, cy):
    url = reverse("load-roster", args=[world.study.pk])
    assert "No column is read as names" in choose(cy, url, scores_file(60)).text
    assert "No column is read as names" not in choose(cy, url, roster_file(60)).text


def count_readings(monkeypatch):
    read = Mock(side_effect=read_table)
    monkeypatch.setattr("panel.uploads.base.read_table", read)
    return read


@pytest.mark.parametrize("kind", ["roster", "scores", "scored-roster", "outcomes", "groups", "scenarios"])
def test_a_file_is_read_once_and_stored_as_by_the_api(world, cy, monkeypatch, kind):
    monkeypatch.setattr(stash, "PIECE_BYTES", 500)
    rows = [[personal_id(n), f"Zoë {full_name(n)}", n / 7, n % 2, f"Unit {n % 3}"] for n in range(60)]
    data, parts = write_csv(["id", "name", "score", "outcome", "unit"], rows), [world.tool.pk] * ("score" in kind)
    kinds = {"roster": RosterUpload, "outcomes": OutcomesUpload, "groups": GroupsUpload}
    if kind == "scenarios":
        round = world.round("draft", Method.SCENARIOS)
        cy, data, parts = client_of(world.admin), scenarios_file(7), [round.number]
        direct = ScenariosUpload(world.admin, round)
    elif parts:
        direct = (ScoresUpload if kind == "scores" else ScoredRosterUpload)(world.custodian, world.tool)
    else:
        direct = kinds[kind](world.custodian)
    url, read = reverse(f"load-{kind}", args=[world.study.pk, *parts]), count_readings(monkeypatch)

    form = as_shown(choose(cy, url, data))
    assert cy.post(url, form | {"confirm": "", "passphrase": PASSPHRASE}).status_code == 302

    assert (read.call_count, Parcel.objects.count()) == (1, 0)
    by_pages = all_stored(world)
    upload(direct, data)
    assert by_pages == all_stored(world)


def all_stored(world):
    plain = {name: store.get(world.study, name) for name in store.names(world.study, "") if not name.startswith(NAMED)}
    return plain, world.key.get_named("roster"), groupings.groupings(world.key)


def test_a_preview_is_made_again_if_the_roster_has_changed(world, cy):
    form = as_shown(choose(cy, scores_url(world), scores_file(60))) | {"confirm": ""}
    upload(RosterUpload(world.custodian), roster_file(50))

    page = cy.post(scores_url(world), form)

    assert "the people in the study changed" in page.text
    assert (page.context["understood"].counts["scored"], len(page.context["understood"].left_out)) == (50, 10)
    assert world.study.audit_trail.filter(action="tool.scores_loaded").count() == 1


def test_going_back_to_an_earlier_preview_loads_what_it_showed(world, cy):
    data = write_csv(["id", "score", "older"], [[personal_id(n), n + 100, n % 2] for n in range(60)])
    first = as_shown(choose(cy, scores_url(world), data))
    cy.post(scores_url(world), first | {"score_column": "older"})

    assert cy.post(scores_url(world), first | {"confirm": ""}).status_code == 302

    codes = np.array(world.key.codes([personal_id(7)]), dtype=CODE_TYPE)
    assert get_column(world.study, world.tool.scores_name, codes).tolist() == [107]


def test_a_preview_is_sealed_like_its_file_and_expires_with_it(world, cy):
    url = reverse("load-roster", args=[world.study.pk])
    form = as_shown(choose(cy, url, roster_file(65)))
    cy.post(url, form)

    file, preview = Parcel.objects.all()
    assert file.expires_at == preview.expires_at
    assert personal_id(0).encode() not in bytes(file.sealed) + bytes(preview.sealed)
    Parcel.objects.update(expires_at=timezone.now())
    assert "has expired" in cy.post(url, form | {"confirm": "", "passphrase": PASSPHRASE}).text


@pytest.mark.parametrize("size", [0, 9, 10, 25])
def test_the_stash_gives_back_all_its_pieces_or_none(db, monkeypatch, size):
    monkeypatch.setattr(stash, "PIECE_BYTES", 10)
    ticket = stash.put(bytes(range(size)), study=None, purpose="a test", lasting=timedelta(hours=1))
    assert stash.fetch(ticket, study=None, purpose="a test") == bytes(range(size))

    min(Parcel.objects.all(), key=lambda parcel: len(parcel.sealed)).delete()

    with pytest.raises(BadInput):
        stash.fetch(ticket, study=None, purpose="a test")


def test_bad_input_names_the_line_and_changes_nothing(world, cy):
    data = write_csv(["id", "score"], [[personal_id(n), "lots" if n == 3 else n] for n in range(60)])

    page = choose(cy, scores_url(world), data)

    assert page.status_code == 400
    assert "line 5" in page.text
    assert world.study.audit_trail.filter(action="tool.scores_loaded").count() == 1


def test_the_preview_of_scores_names_nobody(world, cy):
    page = choose(cy, scores_url(world), write_csv(["id", "score"], [[personal_id(n), n] for n in range(60)]))

    assert not re.search(r"ZQ7\d{4}", page.text)


def test_a_ticket_opens_for_nobody_else(world, cy):
    form = as_shown(choose(cy, scores_url(world), write_csv(["id", "score"], [[personal_id(n), n] for n in range(60)])))

    assert client_of(world.analyst).post(scores_url(world), form).status_code == 400


def test_an_analyst_loads_scores_by_code_and_never_by_personal_id(world):
    ann, ids = client_of(world.analyst), [personal_id(n) for n in range(60)]
    assert (
        choose(ann, scores_url(world), write_csv(["id", "score"], zip(ids, range(60), strict=True))).status_code == 400
    )

    page = choose(
        ann, scores_url(world), write_csv(["code", "score"], zip(world.key.codes(ids), range(60), strict=True))
    )
    ann.post(scores_url(world), as_shown(page) | {"confirm": ""})

    round = world.round("drawn")
    assert set(range(55, 60)) <= set(world.persons(round).values())
    assert not round.custodian_loaded_scores


def test_a_vendor_is_not_told_of_a_rival(world):
    world.add_tool("Rival", shift=3)
    vendor = client_of(world.join("Vic", "analyst", tool="Rival"))
    round = world.round("draft", tools=(TOOL, "Rival"))

    for state in ("draft", "frozen", "open", "closed"):
        world.advance(round, state)
        pages = [world.study.get_absolute_url(), reverse("data", args=[world.study.pk]), round.get_absolute_url()]
        assert all(page.status_code == 200 and TOOL not in page.text for page in map(vendor.get, pages))
    assert vendor.get(scores_url(world)).status_code == 404


def test_one_file_gives_the_roster_and_the_scores_but_no_raters_score(world, cy):
    raters.check_raters(world.custodian, world.key, {world.raters[0].members[0].pk: personal_id(29)})
    url = reverse("load-scored-roster", args=[world.study.pk, world.tool.pk])
    page = choose(cy, url, write_csv(["id", "name", "score"], [[personal_id(n), full_name(n), n] for n in range(30)]))
    assert full_name(0) not in page.text

    page = cy.post(url, as_shown(page) | {"confirm": "", "passphrase": PASSPHRASE})
    assert cy.post(url, as_shown(page) | {"confirm": page.context["losses_seen"]}).status_code == 302

    codes = np.array(world.key.codes([personal_id(28), personal_id(29)]), dtype=CODE_TYPE)
    np.testing.assert_equal(get_column(world.study, world.tool.scores_name, codes), [28, np.nan])
    raters.check_raters(world.custodian, world.key)
    round = world.round("drawn")
    assert round.counts["population"] == 29
    assert set(range(24, 29)) <= set(world.persons(round).values())
