from django.urls import reverse

from blindpanel.models import Parcel
from blindpanel.tables import write_csv
from panel.models import State
from panel.rating import comments
from tests.deidentify.test_comments import commented
from tests.world import full_name, personal_id


def test_a_custodian_answers_a_question_and_downloads_a_coded_copy(tab, world):
    rows = [[personal_id(n), personal_id(n + 1), "Sales", n, "Ask Zendrix or Tolvane"] for n in range(9)]
    rows.append(["svc-backup", "", "", 1, ""])
    file = ("mail.csv", write_csv(["sender", "receiver", "team", "size", "note"], rows))
    cy = tab(world.custodian).go(reverse("coded-copy", args=[world.study.pk])).look("coded-copy")
    cy.fill({"File": file}).press("Make the copy").unlock("a wrong guess").unlock().look("coded-copy-question")
    cy.fill({"sender": True}).press("Make the copy")
    assert "nobody on the roster: line 11." in cy.text

    assert "Ask [name] or [name]" in cy.text

    cy.page.get_by_text("Treat the columns differently").click()
    cy.look("coded-copy-ready").fill({"team": "Leave it out", "zendrix": True})
    cy.press("Make the copy again")
    with cy.page.expect_download() as download:
        cy.page.get_by_role("button", name="Download the copy").click()

    lines = download.value.path().read_text().splitlines()
    assert lines[0] == "code,receiver,size,note"
    assert "{},{},0,Ask Zendrix or [name]".format(*world.key.codes([personal_id(0), personal_id(1)])) in lines
    # Only the coded copy still waits.
    assert Parcel.objects.count() == 1


def test_a_custodian_corrects_withholds_and_releases_comments(tab, world):
    round, label = commented(world)
    cy = tab(world.custodian).go(round.url("comments")).press("Open the comments").unlock().look("comments")
    assert cy.page.get_by_label("Comment 1", exact=True).input_value().startswith("This is [subject]")
    assert not {label, "R1", "Ray", "Rita", "Rex"} & set(cy.text.split())

    cy.fill({"Comment 1": f"Ask {full_name(5)}.", "Withhold comment 2": True}).press("Release the comments")
    assert "Comment 1 still names someone" in cy.text
    assert "As the rater typed it" in cy.text
    cy.fill({"Comment 1": "Ask a colleague."}).press("Release the comments")

    assert "Released 2 and withheld 1." in cy.text
    assert "Ask a colleague." in comments.released_comments(world.admin, round).values()


def test_a_decode_is_asked_for_approved_and_shown_once(tab, world):
    world.usual_round(State.CLOSED)
    (code,), page = world.key.codes([personal_id(0)]), reverse("decodes", args=[world.study.pk])
    ada = tab(world.admin).go(page).press("Ask to decode people").look("request-decode")
    ada.fill({"Codes": code, "Reason": "Counsel <b>asks</b>."}).press("File the request")
    assert "Counsel" not in ada.text

    cy = tab(world.custodian).go(page).look("decodes").press("Request 1").unlock()
    assert "Counsel <b>asks</b>." in cy.look("decide").text
    ticket = cy.fill({"Approve": True}).press("Record the decision").unlock().page.locator("#secret").inner_text()

    ada.go(page).press("Request 1").look("ticket").fill({"Ticket": ticket}).press("Show the people").look("decoded")
    assert f"{code} {personal_id(0)} {full_name(0)}" in ada.text
    ada.go(page).press("Request 1")
    assert "Shown" in ada.text
    assert full_name(0) not in ada.text


def test_the_admin_destroys_the_identities_and_then_shreds(tab, world, key_folder):
    commented(world)
    ada = tab(world.admin).go(reverse("study-settings", args=[world.study.pk])).press("Destroy the identities")
    assert "3 comments still wait" in ada.look("destroy-identities").text
    ada.fill({"I have exported": True, "The study's name": "Another"}).press("Destroy the identities")
    assert "Nothing was deleted" in ada.text
    ada.fill({"The study's name": "Invented study"}).press("Destroy the identities")
    assert "The identities are destroyed" in ada.text

    ada.press("Settings").press("Shred the study").look("shred")
    ada.fill({"I have exported": True, "The study's name": "Invented study"}).press("Shred the study").look("shredded")
    assert "This study was shredded" in ada.text
    assert list(key_folder.iterdir()) == []
