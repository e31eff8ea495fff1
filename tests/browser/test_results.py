from panel.models import State
from tests.world import TOOL

RIVAL = "Rivalscope"


def assert_charts_are_drawn(tab):
    for image in tab.page.locator("main img").all():
        image.evaluate("image => { image.closest('details')?.setAttribute('open', ''); image.scrollIntoView() }")
        image.evaluate("image => image.decode()")
    widths = tab.page.locator("main img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert widths
    assert all(widths)


def downloaded(tab, role, name):
    with tab.page.expect_download() as download:
        tab.page.get_by_role(role, name=name).click()
    return download.value.path().read_bytes()


def test_an_admin_goes_from_the_results_to_the_report_and_the_exports(world, tab):
    world.add_tool(RIVAL, shift=2)
    world.round(State.CLOSED)
    round = world.round(State.CLOSED, tools=(TOOL, RIVAL))
    admin = tab(world.admin).go(round.url("results"))
    admin.page.get_by_text("The 12 cases").click()
    assert "None of the 2 tools is proven to pick better than chance." in admin.look("results").text
    assert f"Flagged: {TOOL} 3, {RIVAL} 1" in admin.text
    assert admin.page.get_by_text(f"{RIVAL} in detail").count() == 1
    assert_charts_are_drawn(admin)

    assert "What a panel's opinion cannot show" in admin.press("Report").look("report").text
    assert_charts_are_drawn(admin)
    assert downloaded(admin, "button", "Download as PDF").startswith(b"%PDF-")

    admin.press("Back to the results").press("Exports").look("exports")
    assert downloaded(admin, "button", "ratings.csv of Round 2").startswith(b"round,simulated,case,code")


def test_the_opening_fits_a_laptops_first_screen_and_a_phone(world, tab):
    round = world.usual_round(State.CLOSED, "pairs")
    auditor = tab(world.auditor, viewport={"width": 375, "height": 700})
    for name in ("results", "report"):
        auditor.go(round.url(name)).look(f"{name}-phone")
        assert auditor.page.evaluate("document.documentElement.scrollWidth") == 375
    laptop = tab(world.auditor, viewport={"width": 1366, "height": 657}, java_script_enabled=False)
    for name in ("results", "report"):
        card = laptop.go(round.url(name)).page.locator(".opening").bounding_box()
        assert card["y"] + card["height"] <= 657
        laptop.page.get_by_text("Flagged against control").click()
        assert laptop.page.get_by_text("Who was chosen").is_visible()
