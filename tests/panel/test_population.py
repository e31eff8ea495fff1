"""Checking the raters and replacing the roster: who is found, what is lost, and counts that stay true."""

import re

import numpy as np
import pytest
from django.urls import reverse

from blindpanel.errors import BadInput, Question
from blindpanel.studies import membership
from blindpanel.studies.access import actor_in
from blindpanel.tables import write_csv
from deidentify.keys.identity import NAMED
from deidentify.roster import directory, raters
from deidentify.storage import store
from deidentify.storage.columns import get_column
from panel.studies import roster, tools
from panel.uploads.roster import RosterUpload
from panel.uploads.scores import ScoresUpload
from tests.panel.test_uploads import as_shown, choose
from tests.restapi.api import Api
from tests.world import PASSPHRASE, TOOL, client_of, full_name, personal_id, roster_file, scores_file, upload


def check(world, personal_id):
    findings = raters.find_raters(world.custodian, world.key, {world.raters[0].members[0].pk: personal_id})
    roster.leave_out_raters(world.custodian, world.key, findings)
    world.tool.refresh_from_db()


def scores(world):
    codes = directory.population_codes(world.study)
    return dict(zip(codes.tolist(), get_column(world.study, world.tool.scores_name, codes).tolist(), strict=True))


def test_a_rater_is_found_without_their_middle_name_and_namesakes_are_not_guessed(world):
    kim, lee = (world.join(name, "rater", discipline="hr").members[0] for name in ("Jennifer Kim", "Bo Lee"))
    rows = [["E1", "Jennifer", "Soo", "Kim", "Jenny"], ["E2", "Bo", "", "Lee", ""], ["E3", "Bo", "Min", "Lee", ""]]
    upload(RosterUpload(world.custodian), write_csv(["id", "First", "Middle", "Last", "Preferred name"], rows))

    found = {finding.member: finding for finding in raters.find_raters(world.custodian, world.key)}

    assert (found[kim].personal_id, found[kim].name, found[kim].found_by) == ("E1", "Jennifer Soo Kim Jenny", "name")
    assert (found[lee].code, found[lee].namesakes) == ("", 2)
    with pytest.raises(BadInput, match="2 people on the roster have the name"):
        raters.check_raters(world.custodian, world.key)
    assert raters.check_raters(world.custodian, world.key, {lee.pk: "E3"}) == 2


@pytest.mark.parametrize("stored_by_0_1_0", [False, True])
def test_a_correction_brings_back_the_wrong_person_with_their_score(world, stored_by_0_1_0):
    before = scores(world)
    right = world.key.codes([personal_id(8)])[0].encode()

    check(world, personal_id(7))
    if stored_by_0_1_0:
        store.drop(world.study, NAMED + "listed-raters")
    check(world, personal_id(8))
    assert scores(world) == {code: before[code] for code in before if code != right}

    check(world, None)
    assert scores(world) == before


def test_a_score_from_before_the_last_load_does_not_come_back(world):
    check(world, personal_id(7))
    upload(ScoresUpload(world.custodian, world.tool), scores_file(60), unscored="lowest")
    check(world, None)

    assert np.isnan(list(scores(world).values())).sum() == 1
    assert world.tool.unscored == ""


def test_a_correction_does_not_bring_back_someone_who_has_left(world):
    check(world, personal_id(59))
    upload(RosterUpload(world.custodian), roster_file(50))
    check(world, None)

    assert len(scores(world)) == 50


def test_the_api_says_whom_it_would_find(world):
    member = world.raters[0].members[0].pk
    body = {"passphrase": PASSPHRASE, "known": [{"member": member, "personal_id": personal_id(7)}], "dry_run": True}

    found = Api(world.custodian)("check_raters", body)["raters"][0]

    assert found == {
        "member": member,
        "found_by": "id",
        "personal_id": personal_id(7),
        "name": full_name(7),
        "namesakes": 0,
    }
    assert len(scores(world)) == 60


def test_a_new_roster_first_says_what_is_lost(world):
    cy, url = client_of(world.custodian), reverse("load-roster", args=[world.study.pk])
    form = as_shown(choose(cy, url, roster_file(25))) | {"passphrase": PASSPHRASE}

    page = cy.post(url, form | {"confirm": ""})
    assert "lacks 35 of the 60 people" in page.text
    assert f"Any scores that {TOOL} gave those people will no longer count" in page.text
    assert len(scores(world)) == 60

    accepted = re.search(r'name="confirm" value="(\w+)"', page.text)[1]
    assert (
        "People: 25. Merged rows: 0. Lines left out: 0." in cy.post(url, form | {"confirm": accepted}, follow=True).text
    )
    assert len(scores(world)) == 25


@pytest.mark.parametrize("unscored", ["lowest", "exclude"])
def test_leaving_someone_out_does_not_tell_a_custodian_whether_they_have_a_score(world, unscored):
    alerts = zip(world.key.codes(map(personal_id, range(20))), [1] * 12 + [0] * 8, strict=True)
    upload(ScoresUpload(world.analyst, world.tool), write_csv(["code", "score"], alerts), unscored=unscored)
    membership.become_custodian(world.admin)
    both, cy = actor_in(world.admin.user, world.study.pk), Api(world.custodian, tool_id=world.tool.pk)
    ada = Api(both)
    drafts = [world.round("draft", **sizes) for sizes in ({}, {"flagged": 25}, {"controls": 90})]

    def all_that_is_said():
        said = [cy("get_tool"), re.findall("<dd.*", client_of(both).get(reverse("data", args=[world.study.pk])).text)]
        for draft in drafts:
            ready = ada("get_checklist", number=draft.number)
            said += [
                ready["missing"],
                ready["counts"],
                "It leaves out" in client_of(both).get(draft.url("freeze")).text,
            ]
        return said

    def without(person):
        tools.describe_tool(world.admin, name=TOOL, unscored=unscored)
        file = write_csv(["id"], [[personal_id(n)] for n in range(60) if n != person])
        said = [cy("load_roster", {"file": file, "passphrase": PASSPHRASE})["warnings"], all_that_is_said()]
        upload(RosterUpload(world.custodian), roster_file(60))
        return [*said, all_that_is_said()]

    assert without(3) == without(40)


def test_unknown_ids_are_named_before_the_unscored_are_asked_about(world):
    data = write_csv(["id", "score"], [[personal_id(n) if n < 40 else f"X{n}", n] for n in range(60)])

    with pytest.raises(Question, match=r"^20 rows match nobody on the roster \(lines 42, .* 20 on the roster have no"):
        upload(ScoresUpload(world.custodian, world.tool), data)
