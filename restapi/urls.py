"""The API's pages, and its gateway. The addresses behind that are in `routes`."""

from django.urls import path, re_path

from restapi import gateway, pages

urlpatterns = [
    path("studies/<uuid:study_id>/tokens/", pages.token_page, name="tokens"),
    path("studies/<uuid:study_id>/tokens/<int:token_id>/revoke/", pages.revoke, name="revoke-token"),
    path("api/v1/schema/", gateway.schema, name="api-schema"),
    path("api/v1/docs/", gateway.browser, name="api-browser"),
    re_path(r"^api/", gateway.api, name="api"),
]
