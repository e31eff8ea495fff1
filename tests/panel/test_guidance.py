"""Pages say truly what comes next, link to nothing that only refuses, and act on what was on screen."""

import re

import pytest
from django.urls import reverse

from blindpanel.studies import membership
from blindpanel.tables import write_csv
from deidentify.keys import custody
from deidentify.roster import raters
from panel.cases import publishing, review
from panel.models import State
from panel.rating import answering, seats
from panel.rounds import actions
from panel.studies import retention
from panel.studies.members import remove_member
from panel.studies.steps import next_steps
from panel.uploads.material import MaterialUpload
from panel.uploads.roster import RosterUpload
from panel.uploads.scores import ScoresUpload
from tests.world import PASSPHRASE, TOOL, World, client_of, personal_id, roster_file, scores_file, upload


def steps(actor):
    return " ".join(step.text for step in next_steps(actor))


def refused_links(actor):
    """Follow the links of the study's, the rounds' and the tabs' pages."""
    client, home = client_of(actor), actor.study.get_absolute_url()

    def links(url):
        return set(re.findall(rf'<a [^>]*href="({home}[^"#]*)', client.get(url).text))

    found = {link for page in links(home) if "/results/" not in page for link in links(page)}
    return {link for link in found if "/report/" not in link and client.get(link).status_code != 200}


def seen_on(client, url):
    return {"seen": re.search(r'name="seen" value="(\w+)"', client.get(url).text)[1]}


@pytest.mark.parametrize("state", [State.DRAFT, State.OPEN, State.CLOSED])
def test_no_link_leads_to_a_refusal(world, state):
    world.usual_round(state)

    assert refused_links(world.admin) | refused_links(world.custodian) == set()


def test_a_new_study_has_no_link_to_a_refusal(db):
    world = World(raters=0, loaded=False)

    assert refused_links(world.admin) | refused_links(world.custodian) == set()


def test_a_custodian_without_the_key_is_offered_nothing_that_needs_it(world):
    assert refused_links(world.join("Cleo", "custodian")) == set()


def test_a_closed_round_links_to_its_comments(world):
    round = world.usual_round()
    label, answer = world.answers(round).popitem()
    answering.save_answer(world.raters[0], round.number, label, answer, comment="Worth a look.")
    actions.close_round(world.admin, round)

    assert round.url("comments") in client_of(world.custodian).get(round.get_absolute_url()).text


def test_a_round_under_way_without_a_custodian_asks_for_one(world):
    world.round(State.FROZEN)
    remove_member(world.admin, world.custodian.members[0].pk)
    assert "Invite a custodian" in steps(world.admin)

    membership.invite(world.admin, email="new@example.org", role="custodian")
    assert "See that the invited custodian joins" in steps(world.admin)


def test_removing_the_last_holder_of_the_key_is_warned_of(world):
    url = reverse("remove-member", args=[world.study.pk, world.custodian.members[0].pk])

    assert "only the recovery code" in client_of(world.admin).get(url).text


def test_a_round_that_cannot_open_is_not_said_to_be_ready(world):
    notes = write_csv(["id", "note"], [[personal_id(n), "Used a USB drive."] for n in range(5)])
    upload(MaterialUpload(world.custodian), notes, earlier="replace")
    round = world.round(State.DRAWN)

    assert "cannot open as it stands" in steps(world.admin)
    assert "5 of the 10 cases have nothing to show" in client_of(world.custodian).get(round.url("review")).text


def test_a_draw_without_material_asks_for_it_first(db):
    world = World(loaded=False)
    custody.create_key(world.custodian, passphrase=PASSPHRASE)
    upload(RosterUpload(world.custodian), roster_file(60))
    raters.check_raters(world.custodian, world.key)
    world.add_tool(TOOL)
    world.draw(world.round(State.FROZEN))

    assert steps(world.custodian) == "Load case material for the people drawn in round 1."


def test_an_empty_panel_is_not_said_to_be_done(world):
    round = world.usual_round()
    for number in (1, 2, 3):
        seats.replace_rater(world.admin, round, seat_number=number, member_id=None)

    assert "No rater is left" in steps(world.admin)


def test_a_spare_rater_is_the_default_successor(world):
    round = world.usual_round()
    spare = world.join("Lou", "rater", discipline="legal").members[0]

    assert f'value="{spare.pk}" selected' in client_of(world.admin).get(round.url("replace-rater", 1)).text


@pytest.mark.parametrize(("people", "asks"), [(70, True), (58, False)])
def test_newcomers_on_the_roster_do_not_silently_rank_lowest(world, people, asks):
    upload(ScoresUpload(world.custodian, world.tool), scores_file(50), unscored="lowest")
    upload(RosterUpload(world.custodian), roster_file(people))
    raters.check_raters(world.custodian, world.key)
    world.round(State.DRAFT)

    assert ("load the scores of Watchtower again" in steps(world.admin)) == asks
    assert ("Freeze round 1" in steps(world.admin)) != asks


def test_without_identities_a_new_round_is_on_scenarios(world):
    retention.destroy_identities(world.admin, study_name=world.study.name)
    page = client_of(world.admin).get(reverse("start-round", args=[world.study.pk]))
    assert page.context["form"].initial["method"] == "scenarios"

    round = world.round(State.DRAFT)
    assert [step.url for step in next_steps(world.admin)] == [round.url("protocol")]


def test_a_stale_tab_does_not_freeze_another_protocol(world):
    round, ada = world.round(State.DRAFT), client_of(world.admin)
    stale = seen_on(ada, round.url("freeze"))
    actions.change_protocol(world.admin, round, world.protocol(flagged=6))

    assert ada.post(round.url("freeze"), stale).status_code == 409
    assert ada.post(round.url("freeze"), seen_on(ada, round.url("freeze"))).status_code == 302


def test_a_stale_tab_neither_approves_unread_cases_nor_keeps_another_field(world):
    round, cy, ada = world.round(State.FROZEN, flagged=10, controls=10), *map(client_of, (world.custodian, world.admin))
    world.draw(round)

    def prepare_with(field):
        rows = [[personal_id(n), (60 - n) * 1.5, f"Late for the {field} meeting."] for n in range(60)]
        upload(MaterialUpload(world.custodian), write_csv(["id", field, "note"], rows), earlier="replace")
        review.prepare_cases(world.custodian, round, world.key)

    prepare_with("index")
    approval = seen_on(cy, round.url("review"))
    assert cy.post(round.url("approve"), approval).status_code == 302
    keeping = seen_on(ada, round.url("keep-field", 1))

    prepare_with("points")
    assert cy.post(round.url("approve"), approval).status_code == 409
    review.approve_cases(world.custodian, round)
    assert ada.post(round.url("keep-field", 1), keeping | {"reason": "They know it."}).status_code == 409
    assert [reason for _, reason in publishing.blinding_check(world.admin, round)] == [""]
