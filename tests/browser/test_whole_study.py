"""From an empty site to a result, through pages alone."""

import csv
import io

from django.urls import reverse

from blindpanel.accounts.actions import first_account_token
from tests.blindpanel.signing import NEW_PASSWORD
from tests.world import PASSPHRASE, material_file, roster_file, scores_file

PEOPLE = 40
# Only the four top-ranked people's material says this.
TELLING = "Threatened to take the customer list along."
CHOSEN = {"New password": NEW_PASSWORD, "The same again": NEW_PASSWORD}


def material():
    rows = material_file(PEOPLE).decode().splitlines()
    for person in range(4):
        rows[2 + 2 * person] += f" {TELLING}"
    return "\n".join(rows).encode()


def invite(admin, tab, name, role, **post):
    admin.press("Members").press("Invite a member")
    admin.fill({"E-mail address": f"{name.lower()}@example.org", f"{role}.": True, **post}).look("invite")
    link = admin.press("Make the link").look("invitation-link").page.locator("#secret").inner_text()
    return tab().go(link).look("join").fill({"Your name": name, **CHOSEN}).press("Join")


def set_up(tab):
    admin = tab().go(reverse("first-account", args=[first_account_token()])).look("first-account")
    admin.fill({"Your name": "Ada", "E-mail address": "ada@example.org", **CHOSEN}).press("Make the account")
    admin.look("no-studies").press("Start a study").look("start-study")
    admin.fill({"Name": "Invented pilot"}).press("Start the study").look("study-new")
    assert "Invite a custodian" in admin.text

    custodian, auditor = invite(admin, tab, "Cy", "Custodian"), invite(admin, tab, "Aud", "Auditor")
    raters = [invite(admin, tab, name, "Rater", **{"A rater's": of}) for name, of in [("Ray", "HR"), ("Rita", "Legal")]]
    raters[0].look("rater-nothing-yet")
    admin.press("Members").look("members").press("Overview").press("Add a tool").look("add-tool")
    admin.fill({"Name": "Watchtower", "What the tool": "USB use", "How it turns": "Weighted sum"}).press("Add the tool")

    custodian.press("Overview").press("Set passphrase")
    custodian.fill({"New passphrase": PASSPHRASE, "The same again": PASSPHRASE}).press("Create the key")
    custodian.look("recovery-code").press("Overview").press("Load roster").look("choose-file")
    custodian.fill({"File": ("roster.csv", roster_file(PEOPLE))}).press("Preview").look("preview-roster")
    custodian.press("Confirm and load").look("study-loading")
    for step, data in [("Load scores", scores_file(PEOPLE)), ("Load material", material())]:
        custodian.press(step).fill({"File": ("file.csv", data)}).press("Preview")
        if step == "Load material":
            custodian.page.get_by_label("No, they are ordinary records").check()
        custodian.look(f"preview-{step[5:]}").press("Confirm and load")
    custodian.press("Check raters").press("Check the raters")
    custodian.press("Data and tools").look("data")
    return admin, custodian, auditor, raters


def judge(rater, method):
    rater.press("Overview").look(f"rater-home-{method}").press("Begin").look(f"queue-start-{method}")
    rater.press("Start with the first")
    while rater.page.locator("#answer").count():
        telling = [TELLING in case for case in rater.page.locator("article").all_inner_texts()]
        keys = {(True,): "9y", (False,): "2n", (True, False): "1", (False, True): "2", (False, False): "0"}
        rater.page.keyboard.type(keys[tuple(telling)])
        rater.look(f"rate-{method}").key("Enter")
    assert "Thank you" in rater.look(f"queue-done-{method}").text


def play_round(number, method, admin, custodian, auditor, raters):
    admin.press("Overview").press("Start a round").fill({f"{method.title()}:": True, "People picked by": 5})
    if method == "list":
        admin.fill({"People picked at": 5})
    admin.fill({"People in the": 45, "Who is on": "Everyone with an account"})
    admin.fill({"Records from": "2025-01-01", "Records until": "2025-06-30"}).look(f"protocol-{method}")
    admin.press("Save the draft").look(f"round-draft-{method}").press("Freeze").look(f"freeze-{method}")
    assert "less than 12 months" in admin.text
    assert "Chance of proving" in admin.text
    admin.press(f"Freeze round {number}").look(f"round-frozen-{method}")

    auditor.press("Overview").press("Witness").look(f"witness-{method}")
    auditor.page.locator("[name=phrase]").fill("the kettle sings at dawn")
    for tick in auditor.page.get_by_role("checkbox").all():
        tick.check()
    auditor.leave_by(auditor.page.locator("main form button").last.click)
    admin.press("Overview").press("Draw").look(f"draw-{method}").press(f"Draw round {number}")

    custodian.press("Overview").press("Prepare").look(f"prepare-{method}")
    custodian.press("Redact the cases").look(f"review-{method}")
    assert "[subject] copied" in custodian.text
    custodian.press("Approve the cases")
    admin.press("Overview").press("Check and open").look(f"open-{method}")
    admin.press("View as a rater").look(f"preview-{method}")
    admin.press("Next").press("Leave the preview").press(f"Open round {number}").look(f"round-open-{method}")

    for rater in raters:
        judge(rater, method)
    admin.press("Overview").look(f"study-open-{method}").press("Close").look(f"close-{method}")
    admin.press(f"Close round {number}")
    admin.look(f"results-{method}")

    # Four of the five flagged people are of interest, and none of the controls.
    for section in admin.page.locator("main summary:visible").all():
        section.click()
    assert {"list": "Flagged 4 1 5 Controls 0 5 5", "pairs": "90%"}[method] in admin.text
    admin.press("Exports").look(f"exports-{method}")
    with admin.page.expect_download() as download:
        admin.page.get_by_role("button", name="Ratings").or_(
            admin.page.get_by_role("link", name="Ratings")
        ).first.click()
    ratings = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert len(ratings) == {"list": 20, "pairs": 10}[method]


def test_a_study_from_an_empty_site_to_the_result_of_each_method(tab):
    team = set_up(tab)
    play_round(1, "list", *team)
    play_round(2, "pairs", *team)
