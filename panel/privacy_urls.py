"""The privacy flows that must know about rounds."""

from django.urls import path

from panel.views import comments, decoding, retention

urlpatterns = [
    path("rounds/<int:number>/comments/", comments.review_comments, name="comments"),
    path("decodes/new/", decoding.request_decode, name="request-decode"),
    path("destroy-identities/", retention.destroy_identities, name="destroy-identities"),
    path("shred/", retention.shred, name="shred"),
]
