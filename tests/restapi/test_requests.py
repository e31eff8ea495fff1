"""What holds for every request: errors, paging and repeats."""

import subprocess
import sys

import pytest
from django.utils import timezone

from blindpanel.errors import WrongState
from panel.models import State
from restapi import repeats, tokens
from restapi.guards import Caller
from restapi.models import Reply
from tests.restapi.api import Api
from tests.world import PASSPHRASE, TOOL, World, material_file


@pytest.fixture
def admin(db):
    return Api(World(loaded=False, raters=1).admin)


def test_what_cannot_be_read_is_refused_in_one_shape(admin):
    address, json = admin.address("change_study"), "application/json"
    tries = [
        (400, "PUT", address, b"{", json),
        (400, "PUT", address, b"[]", json),
        (400, "PUT", address, b"null", json),
        (400, "PUT", address, b"\xff\xfe", json),
        (400, "PUT", address, b"[" * 100_000, json),
        (400, "PUT", address, b'{"name": NaN}', json),
        (400, "PUT", address, rb'{"name": "a\u0000"}', json),
        (400, "PUT", address, rb'{"\ud800": 1}', json),
        (400, "POST", admin.address("start_round"), b'{"ratio": 1e999}', json),
        (400, "POST", admin.address("start_round"), b'{"cost": 1%s}' % (b"0" * 400), json),
        (400, "POST", admin.address("analyze_roc"), b"nonsense", "multipart/form-data"),
        (400, "GET", admin.address("list_audit_entries") + "?action=%00&since=x", b"", json),
        (404, "GET", admin.address("list_members") + "?page=9", b"", json),
        (404, "GET", admin.address("get_round", number=10**30), b"", json),
        (404, "DELETE", admin.address("remove_member", member_id=10**30), b"", json),
        (404, "POST", "/api/v1/nothing", b"", json),
        (404, "POST", "/api/v2/studies/", b"", json),
        (404, "GET", "/api/v1/%00/", b"", json),
        (405, "PATCH", address, b"{}", json),
        (405, "POST", "/api/v1/schema/", b"{}", json),
        (413, "PUT", address, b" " * 3_000_000, json),
        (415, "PUT", address, b"name=x", "application/x-www-form-urlencoded"),
        (415, "POST", admin.address("analyze_roc"), b"{}", json),
    ]
    for status, method, path, body, media_type in tries:
        response = admin.client.generic(method, path, body, media_type, headers={"Accept": "text/html"})
        assert response.status_code == status, (path, body[:30])
        assert {"detail"} <= set(response.json()) <= {"detail", "fields"}


def test_a_file_past_the_limit_is_refused_rather_than_lost(admin, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 1000
    admin.refused(413, "analyze_roc", {"file": b"x" * 2000})


def test_errors_name_their_fields(admin):
    assert admin.refused(400, "start_round", {"flaged": 5})["fields"] == {"flaged": "There is no such field."}
    assert set(admin.refused(400, "start_round", {"flagged": 0, "tools": ["a", {}]})["fields"]) == {
        "flagged",
        "tools.1",
    }


def test_a_passphrase_in_the_query_is_refused_and_not_repeated(world):
    api, key = Api(world.custodian), {"passphrase": PASSPHRASE}
    assert PASSPHRASE not in str(api.refused(400, "read_terms", key, query=f"passphrase={PASSPHRASE}"))


def test_a_list_is_paged_and_filtered(admin):
    page = admin("list_audit_entries", query="page_size=4")
    entries = page["results"]
    while page["next"]:
        page = admin.client.get(page["next"]).json()
        entries += page["results"]
    assert [entry["number"] for entry in entries] == list(range(1, admin("check_chain")["entries"] + 1))
    assert admin("list_audit_entries", query="action=member.joined")["count"] == 5
    assert admin.client.get(admin.address("list_members").rstrip("/")).json()["count"] == 5


def test_a_repeated_create_gives_the_first_answer(world):
    admin, custodian, protocol = Api(world.admin), Api(world.custodian), {"tools": [TOOL]}
    first, again = admin.send("start_round", protocol), admin.send("start_round", protocol)
    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (201, first.json(), "true")

    material = {"file": material_file(3), "passphrase": PASSPHRASE, "source": "Incidents"}
    before = custodian("get_loaded")["material_rows"]
    assert custodian("load_material", material) == custodian("load_material", material)
    assert custodian("get_loaded")["material_rows"] == before + 6
    custodian("load_material", material | {"file": material_file(4), "earlier": "keep"})
    assert custodian("get_loaded")["material_rows"] == before + 8


def test_the_same_request_acts_again_once_the_study_has_moved_on_or_time_has_passed(admin):
    admin("start_round")
    admin("abandon_round", {"reason": "A false start"})
    assert admin("start_round")["number"] == 2
    Reply.objects.update(expires_at=timezone.now())
    assert admin("start_round")["number"] == 3


def test_a_key_names_one_request(admin):
    one, two = ({"headers": {"Idempotency-Key": key}} for key in "12")
    admin.refused(400, "start_round", {"tools": ["Unknown"]}, **one)
    assert [admin("start_round", **key)["number"] for key in (one, two, one)] == [1, 2, 1]
    assert "another request" in admin.refused(400, "start_round", {"flagged": 9}, **one)["detail"]


def test_a_repeat_that_overtakes_the_first_request_does_not_act(admin):
    caller = Caller(*tokens.holder(admin.token), admin.token)

    def first():
        with pytest.raises(WrongState, match="still under way"):
            repeats.once(caller, "", "/", {}, lambda: "second")
        return "first"

    assert repeats.once(caller, "", "/", {}, first) == ("first", False)


def test_a_repeated_step_or_answer_changes_nothing(world):
    world.usual_round(State.OPEN)
    admin, rater, answer = Api(world.admin), Api(world.raters[0]), {"rating": 7, "of_interest": True}
    label = rater("next_card")["card"]["label"]
    rater("save_answer", answer, label=label)
    head = admin("check_chain")
    rater("save_answer", answer, label=label)
    for step in ("freeze", "draw", "open_round"):
        admin.refused(409, step)
    assert admin("check_chain") == head


def test_the_api_and_then_its_schema_are_loaded_only_when_called(tmp_path, monkeypatch):
    monkeypatch.setenv("BLINDPANEL_HOME", str(tmp_path))
    script = """
import sys, django, django.urls
django.setup()
django.urls.reverse("home")
assert "rest_framework" not in sys.modules
import restapi.routes
assert not {"drf_spectacular", "scipy", "matplotlib", "typst"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
