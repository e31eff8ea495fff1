"""The analyses, the planner, known outcomes and a scenario round, through pages alone."""

import json

import numpy as np
import pytest
from django.urls import reverse
from sklearn.metrics import roc_auc_score

from blindpanel.tables import write_csv
from evaluation.analysis.kinds import KINDS
from panel.models import State
from tests.world import TOOL, World, make_user, personal_id, scenarios_file

UNUSUAL = b"case;hunch;outcome\nA;91;yes\nB;74;no\nC;66;yes\nD;40;no\nE;12;no\n"


def charts_drawn(tab):
    images = tab.page.locator("figure img")
    for image in images.all():
        # A chart is fetched only once it comes near the screen.
        image.scroll_into_view_if_needed()
        image.evaluate("image => image.decode()")
    widths = images.evaluate_all("images => images.map(image => image.naturalWidth)")
    assert all(widths)
    return len(widths)


@pytest.mark.parametrize("javascript", [True, False])
def test_a_file_is_analysed_after_a_question_and_its_result_downloaded(tab, javascript):
    user = tab(make_user("Olive"), java_script_enabled=javascript).go(reverse("analysis", args=["roc"]))
    # Axe needs JavaScript.
    look = user.look if javascript else lambda name: user
    look("analysis-form").fill({"File": ("scores.csv", UNUSUAL), "Threshold": 70})
    user.page.get_by_role("button", name="Analyse").click()
    user.page.get_by_text("Which is the score column?").wait_for()
    look("analysis-question").fill({"hunch": True})
    user.page.get_by_role("button", name="Analyse it this way").click()
    with user.page.expect_download() as download:
        user.page.get_by_role("link", name="Download as JSON").click()
    look("analysis-result")
    result = json.loads(download.value.path().read_text())
    assert result["auc"]["value"] == pytest.approx(roc_auc_score([1, 0, 1, 0, 0], [91, 74, 66, 40, 12]))
    assert result["confusion"] == {"tp": 1, "fp": 1, "fn": 1, "tn": 2}


def test_each_kind_gives_a_result_from_counts_or_its_example(tab):
    user = tab(make_user("Olive")).go("/").press("Analyse").look("analyses")
    user.press("Enrichment Ratio").look("analysis-counts")
    user.fill({"Flagged": "24/50", "Control": "1/50", "Population": 5000})
    user.leave_by(user.page.get_by_role("button", name="Analyse").click).look("analysis-enrichment")
    assert "Enrichment Ratio 24" in user.text
    assert "The tool's list is between" in user.text, "one control of interest is too few to quote a single ratio"
    for kind in (kind for kind in KINDS.values() if kind.columns):
        user.press("All analyses").press(kind.title).press("Try the example").look(f"analysis-{kind.name}")
        assert charts_drawn(user)


def test_a_plan_becomes_a_draft_protocol(tab, world):
    admin = tab(world.admin).go("/").press("Plan").look("plan-form")
    admin.fill({"People scored": 5000, "Share who": 0.05, "Times better": 8}).press("Recommend a round").look("plan")
    assert charts_drawn(admin) == 2
    plan = admin.text
    admin.press("Draft a protocol").press("Save the draft")
    protocol = world.study.rounds.get().protocol
    assert f"a list of {protocol.flagged} picked by the tool and {protocol.controls} picked at random" in plan
    assert (protocol.base_rate, protocol.ratio) == (0.05, 8)


def test_outcomes_loaded_after_close_judge_the_tools_and_the_panel(tab, world):
    world.add_tool("Lantern", 20)
    round = world.round(State.CLOSED, tools=[TOOL, "Lantern"])
    admin = tab(world.admin).go(round.url("results")).press("Known outcomes").look("outcomes-none")
    assert "No outcome is known yet" in admin.text

    confirmed = write_csv(["employee_id", "outcome"], [[personal_id(n), 1] for n in (0, 1, 4, 9, 21)])
    custodian = tab(world.custodian).go(world.study.get_absolute_url()).press("Data and tools").press("Load outcomes")
    custodian.fill({"File": ("outcomes.csv", confirmed)}).press("Preview").unlock()
    custodian.fill({"People whom the file": "Nothing was confirmed against them: count them as 0"})
    custodian.fill({"How were the confirmed": "Without these tools: by a tip, an audit, the police or the like"})
    custodian.press("Read it this way").press("Confirm and load")

    admin.go(round.url("outcomes")).look("outcomes")
    assert "Of 5 confirmed cases among 60 people" in admin.text
    assert "“Watchtower” holds 3" in admin.text
    assert "“Lantern” holds 1" in admin.text
    assert "Differences in AUC" in admin.text
    assert charts_drawn(admin) == 7


def test_a_scenario_round_needs_no_roster_or_key(tab):
    world = World(raters=2, auditor=False, loaded=False)
    admin = tab(world.admin).go(world.study.get_absolute_url()).press("Start a round")
    admin.fill({"Scenarios:": True}).look("protocol-scenarios").press("Save the draft").press("Load")
    admin.fill({"File": ("scenarios.csv", scenarios_file())}).press("Preview").look("preview-scenarios")
    admin.press("Confirm and load").press("Freeze").look("freeze-scenarios").press("Freeze round 1")
    admin.press("Overview").press("Draw").press("Draw round 1")
    admin.press("Overview").press("Check and open").look("open-scenarios").press("Open round 1")

    ratings = [[1, 2, 5, 4, 7, 9], [0, 3, 3, 6, 8, 7]]
    for actor, own in zip(world.raters, ratings, strict=True):
        rater = tab(actor).go(world.study.get_absolute_url()).press("Begin").press("Start with the first")
        while rater.page.locator("#answer").count():
            scenario = int(rater.page.locator("article").inner_text().split("number ")[1][0])
            rater.page.keyboard.type(str(own[scenario]))
            rater.look("rate-scenarios").key("Enter")

    admin.press("Overview").press("Close").press("Close round 1").look("results-scenarios")
    for folded in admin.page.locator("details.folded > summary").all():
        folded.click()
    model, counting = (np.corrcoef(x * 2, np.ravel(ratings))[0, 1] ** 2 for x in ([*range(6)], [1, 2, 3] * 2))
    assert f"{model:.3f}" in admin.text
    assert f"{counting:.3f}" in admin.text
    assert charts_drawn(admin)
