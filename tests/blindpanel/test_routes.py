"""The server sorts requests by their paths. These tests hold its tables to the site's real addresses."""

import re
from uuid import uuid4

from waitress.adjustments import Adjustments

from blindpanel.ops.serving.requests import Request
from blindpanel.ops.serving.routes import Work, route_of
from blindpanel.studies.roles import Can
from blindpanel.urls import urlpatterns
from blindpanel.web.stashed_file import PIECE_BYTES
from restapi import routes
from tests.world import client_of


def addresses(patterns, prefix="/"):
    for each in patterns:
        path = prefix + str(each.pattern).replace("<uuid:study_id>", str(uuid4()))
        if hasattr(each, "url_patterns"):
            yield from addresses(each.url_patterns, path)
        else:
            yield re.sub("<.*?>", "1", path.replace("analyze/<slug:name>", "analyze/roc")), each


def pages_of(work, method):
    return {each.name for path, each in addresses(urlpatterns) if route_of(method, path).work is work}


def test_only_a_raters_pages_take_a_raters_threads():
    written = {"rate", "undo", "events", "queue", "resume", "practice", "unsent-form", "study"}
    assert pages_of(Work.RATING, "POST") == written
    assert pages_of(Work.RATING, "GET") == written | {"home", "health", "tokens", "material-progress"}
    assert {"account_login", "mfa_authenticate", "second-factor", "invitation"} <= pages_of(Work.SIGNING_IN, "POST")


def test_no_step_of_signing_in_waits_behind_heavy_work():
    public = {each.name for _, each in addresses(urlpatterns) if not getattr(each.callback, "login_required", True)}
    assert public & pages_of(Work.OTHER, "GET") == {"api", "api-schema", "api-browser"}


def test_these_pages_take_a_file():
    loads = {each.name for _, each in addresses(urlpatterns) if each.name.startswith("load-")}
    assert pages_of(Work.FILES, "POST") == loads | {"coded-copy", "pilot-files", "analysis"}
    assert not pages_of(Work.FILES, "GET")


def test_each_endpoint_has_the_lane_and_the_limit_that_it_needs():
    for path, each in addresses(routes.urlpatterns):
        for method, endpoint in each.callback.view_class.endpoints.items():
            for spelling in (path, path.removesuffix("/")):
                route = route_of(method.upper(), spelling)
                assert (route.most_bytes > PIECE_BYTES) == endpoint.takes_a_file, path
                is_light = endpoint.right is Can.RATE or endpoint.act.__name__ in ("list_studies", "get_study")
                assert (route.work is Work.RATING) == is_light, path


def test_a_studys_first_page_is_light_for_all_but_its_staff(team):
    def is_for_staff(cookies):
        request = Request(Adjustments())
        request.received(f"GET {team.study.get_absolute_url()} HTTP/1.1\r\nCookie: {cookies}\r\n\r\n".encode())
        return request.is_for_staff()

    admin, rater = (client_of(who).cookies.output([], "", ";") for who in (team.admin, team.raters[0]))
    assert [is_for_staff(cookies) for cookies in (admin, rater, "")] == [True, False, False]
