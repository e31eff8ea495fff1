"""Files as people have them, and the review of the drawn cases."""

import csv
import io

from django.urls import reverse

from blindpanel.tables import write_csv, write_xlsx
from panel.models import State
from panel.uploads.material import MaterialUpload
from tests.world import PASSPHRASE, full_name, personal_id, upload


def test_a_workbook_of_events_is_loaded_after_its_questions(tab, world):
    events = [[f"CORP\\{personal_id(n % 20).lower()}", n] for n in range(40)] + [["svc_backup", 99]]
    workbook = write_xlsx({"Alerts": (["user", "risk"], events), "Alerts 2": (["user", "risk"], events[:9])})
    cy = tab(world.custodian).go(reverse("data", args=[world.study.pk])).press("Load scores")

    cy.fill({"File": ("alerts.xlsx", workbook)}).press("Preview").unlock().look("upload-sheet")
    cy.fill({"Sheet": "Alerts"}).press("Read it this way").look("upload-question")
    cy.fill({"A person with several rows": "The riskiest score"}).press("Read it this way")
    assert "40 on the roster have no score" in cy.text
    cy.fill({"People without a score": "They rank lowest: the tool lists only people with alerts"})
    cy.press("Read it this way").look("upload-understood")
    assert "Scored 20 Unscored 40" in cy.text
    assert "match nobody on the roster: 42." in cy.text
    cy.press("Confirm and load")

    world.tool.refresh_from_db()
    assert (world.tool.scored, world.tool.unscored) == (20, "lowest")


def test_a_long_upload_shows_its_progress_and_a_bad_file_names_its_line(tab, world):
    cy = tab(world.custodian).go(reverse("load-roster", args=[world.study.pk]))
    held = []
    cy.page.route("**/roster/", lambda route: held.append(route))

    cy.fill({"File": ("roster.csv", b'id,name\nE1,"never closed\nE2,Fine\n')})
    cy.page.get_by_role("button", name="Preview").click()
    cy.page.get_by_role("progressbar", name="Upload").wait_for()
    cy.look("upload-progress").leave_by(lambda: held[0].continue_())

    assert "line 2" in cy.look("upload-refused").text.lower()


def test_the_custodian_reviews_and_the_admin_decides_on_a_leak(tab, world):
    rows = [[personal_id(n), "Clerk" if n else "Treasurer", 90 - 1.5 * n, "Known as the Falcon."] for n in range(60)]
    upload(MaterialUpload(world.custodian), write_csv(["id", "role", "index", "note"], rows), earlier="replace")
    round = world.round(State.FROZEN, flagged=10, controls=10)
    world.draw(round)

    cy = tab(world.custodian).go(round.get_absolute_url()).look("round-drawn").press("Prepare")
    cy.press("Redact the cases").unlock().look("review-singled-out")
    assert "1 of the 20 cases" in cy.text
    cy.press("Check another combination").fill({"note": True}).look("singling").press("Check")
    assert "role, note among the 60 people with material: 1 of the 20 cases" in cy.text
    cy.press("Withhold fields").fill({"role": True}).look("withhold").press("Save")
    cy.page.get_by_text("Correct", exact=True).first.click()
    cy.fill({"Corrected text": "Has a nickname.", "Correct it in": min(world.persons(round))}).press("Save changes")
    assert "Has a nickname." in cy.text
    assert "Known as the Falcon. In 19 cases" in cy.text
    assert "Treasurer" not in cy.text
    cy.press("Approve the cases")

    ada = tab(world.admin).go(round.get_absolute_url()).press("Check and open").look("open-with-leak")
    assert "Kept from raters" in ada.text
    assert "Index" not in ada.press("View as a rater").text
    ada.press("Leave the preview").press("Show to raters anyway")
    ada.fill({"Your reason": "They see it daily."}).look("keep-field").press("Show to raters anyway")
    ada.press("View as a rater")
    assert "Has a nickname." in ada.text
    assert "Index" in ada.text


def test_a_named_review_keeps_names_on_the_sheet(tab, world):
    round = world.round(named_review=True)
    cy = tab(world.custodian).go(round.get_absolute_url()).press("Sheet for the named review").look("worklist")

    with cy.page.expect_download() as download:
        cy.press("Download").fill({"Passphrase": PASSPHRASE}).page.get_by_role("button", name="Continue").click()
    sheet = {
        row["case_label"]: row["name"]
        for row in csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    }

    assert sheet == {label: full_name(person) for label, person in world.persons(round).items()}
    ray = tab(world.raters[0]).go(round.url("queue")).press("Start with the first").look("rate-named-review")
    assert any(f"Find {label} on the sheet" in ray.text for label in sheet)
    assert not any(name in ray.text for name in sheet.values())


def test_the_roster_and_the_scores_come_from_one_file(tab, world):
    export = write_csv(["id", "name", "score"], [[personal_id(n), full_name(n), n] for n in range(30)])
    cy = tab(world.custodian).go(reverse("data", args=[world.study.pk])).press("Roster and scores in one file")

    cy.fill({"File": ("export.csv", export)}).press("Preview").look("upload-scored-roster")
    assert "lacks 30 of the 60 people" in cy.press("Confirm and load").unlock().text
    cy.press("Replace the roster all the same").press("Data and tools")

    assert "30 people, with their names locked" in cy.text
    assert "Loaded for 30 people" in cy.text
