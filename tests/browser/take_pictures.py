"""Takes the pictures of docs/first-study.md again: `pytest tests/browser/take_pictures.py`.

It goes through the guided pilot with the sample files, and writes to docs/pictures/. The suite does not collect it.
The draw differs from run to run, so look at the pictures, and check the page's alt texts against them.
"""

import csv
import io
from pathlib import Path

from PIL import Image

from blindpanel.models import Member, Study
from blindpanel.studies.access import actor_in
from deidentify.keys import custody
from evaluation.pilot.samples import sample_files
from evaluation.rehearsal.experts import Experts
from evaluation.rehearsal.simulated_panel import SimulatedPanel
from panel.rounds import documents
from tests.browser.test_guided_pilot import CHOSEN, download
from tests.world import PASSPHRASE, make_user

FOLDER = Path(__file__).parents[2] / "docs" / "pictures"
WINDOW = {"width": 1100, "height": 800}
MARGIN = 4


def keep(person, name, first, last, most=2000):
    """Keep the page from the top of one element to the foot of another, at most so many pixels high."""
    person.page.evaluate("scrollTo(0, 0)")
    top, foot = (person.page.locator(selector).first.bounding_box() for selector in (first, last))
    clip = {
        "x": max(top["x"] - MARGIN, 0),
        "y": max(top["y"] - MARGIN, 0),
        "width": top["width"] + 2 * MARGIN,
        "height": min(foot["y"] + foot["height"] - top["y"] + 2 * MARGIN, most),
    }
    picture = Image.open(io.BytesIO(person.page.screenshot(clip=clip, full_page=True)))
    picture.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(FOLDER / f"{name}.png", optimize=True)


def outcomes_by_label(admin, round):
    _, *rows = csv.reader(sample_files()["outcomes"].decode().splitlines())
    codes = custody.unlock(admin, PASSPHRASE, to="test").codes(personal_id for personal_id, _ in rows)
    by_code = {code: int(outcome) for code, (_, outcome) in zip(codes, rows, strict=True)}
    return {label: by_code[code] for label, code in documents.draw_of(round).codes.items()}


def test_take_the_pictures(tab):
    user = make_user("Ada", may_start_studies=True)
    ada = tab(user, viewport=WINDOW).go("/").press("Start a guided pilot")
    ada.fill({"New passphrase": PASSPHRASE, "The same again": PASSPHRASE}).press("Start the pilot")
    ada.press("I have kept the sheet")

    files = {name: download(ada, name) for name in ("roster", "scores", "notes", "logons")}
    ada.page.get_by_label("Roster").set_input_files(files["roster"])
    ada.page.get_by_label("Scores").set_input_files(files["scores"])
    ada.page.get_by_label("Case material").set_input_files([files["notes"], files["logons"]])
    ada.press("Read the files").fill({"Name of the tool": "Larkspur"})
    keep(ada, "files", "h1", "section.card")
    for answer in ada.page.get_by_label("No, they are ordinary records").all():
        answer.check()
    ada.press("Confirm and load")

    for number, name in enumerate(["Ray", "Rita", "Rex"], 1):
        fields = ada.page.get_by_role("group", name=f"Rater {number}")
        fields.get_by_label("Full name").fill(name)
        fields.get_by_label("Work e-mail").fill(f"{name.lower()}@example.org")
        fields.get_by_label("Field of work").select_option(index=number)
    ada.press("Look them up").press("Confirm")

    keep(ada, "design", "section.next", "section.next")
    ada.fill({"What the tool looks at": "File transfers", "How it turns that": "A model", "Who is on": "All staff"})
    ada.press("Lock the rules")
    while "these 50: go on" in ada.text:
        ada.press("I have read these")
    keep(ada, "review", "#texts", "#texts .text >> nth=2")
    ada.press("Approve the cases").press("Check and open").press("Open round 1")

    for link in ada.page.locator("code.link").all_inner_texts():
        rater = tab(viewport={"width": 1280, "height": 800}).go(link).fill({"Your name": "A rater", **CHOSEN})
        rater.press("Join")
    study = Study.objects.get()
    admin, round = actor_in(user, study.pk), study.rounds.get()
    truth = outcomes_by_label(admin, round)
    rater.press("Agree and start")
    # On to a case with something to see.
    while not truth[rater.page.inner_text("h1").split()[-1]]:
        rater.page.keyboard.type("1n")
        rater.key("Enter")
    keep(rater, "case", "main", "main", most=598)

    raters = [actor_in(member.user, study.pk) for member in Member.objects.filter(role="rater")]
    experts = Experts(round.protocol.method, truth, error_rate=0.05, seed=b"pictures")
    items = {item.label: item for item in documents.draw_of(round).items}
    SimulatedPanel(admin, round, raters, experts, items).finish()
    keep(ada.go(round.url("results")), "result", "section.opening", "section.opening")
