from django.urls import reverse


def test_a_member_makes_a_token_and_tries_it_in_the_browser(world, tab, live_server):
    ray = tab(world.raters[0]).go(reverse("tokens", args=[world.study.pk]))
    elsewhere = []
    ray.page.on("request", lambda sent: sent.url.startswith((live_server.url, "data:")) or elsewhere.append(sent.url))
    ray.fill({"What it is for": "My notebook"}).press("Make a token")
    token = ray.page.locator("#secret").inner_text()
    ray.press("Done").look("tokens").press("Browse the API")

    page, operation = ray.page, ray.page.locator("#operations-studies-get_study")
    operation.wait_for()
    ray.look("api-browser")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux button.btn-done").click()
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    assert "Invented study" in operation.locator(".live-responses-table").inner_text()
    ray.look("api-answer")
    assert elsewhere == []

    ray.go(reverse("tokens", args=[world.study.pk])).press("Revoke")
    assert "You have no token" in ray.text
