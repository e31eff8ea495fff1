"""The auditor's pages, under a study."""

from django.urls import path

from evaluation.views import auditor

ROUND = "rounds/<int:number>/"

urlpatterns = [
    path("audit/", auditor.trail, name="audit"),
    path("audit.csv", auditor.trail_table, name="audit-table"),
    path("audit.jsonl", auditor.trail_chain, name="audit-chain"),
    path(ROUND + "receipts/<slug:taken_at>/", auditor.receipt, name="receipt"),
    path(ROUND + "receipts/<slug:taken_at>.json", auditor.receipt_file, name="receipt-file"),
    path(ROUND + "witness/", auditor.witness, name="witness"),
    path(ROUND + "bundle/", auditor.bundle, name="bundle"),
]
