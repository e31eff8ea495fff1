from django.urls import URLPattern, URLResolver, include, path

from evaluation.views import analyze, exports, outcomes, plan, report, results

STUDY = "studies/<uuid:study_id>/"
ROUND = STUDY + "rounds/<int:number>/"

urlpatterns: list[URLPattern | URLResolver] = [
    path(ROUND + "results/", results.results, name="results"),
    path(ROUND + "results/<slug:slug>.svg", results.chart, name="result-chart"),
    path(ROUND + "outcomes/", outcomes.outcomes, name="outcomes"),
    path("analyze/", analyze.kinds, name="analyze"),
    path("analyze/<slug:name>/", analyze.analysis, name="analysis"),
    path("plan/", plan.plan, name="plan"),
    path(ROUND + "report/", report.report, name="report"),
    path(ROUND + "report.pdf", report.pdf, name="report-pdf"),
    path(STUDY + "exports/", exports.exports, name="exports"),
    path(ROUND + "export/", exports.export_file, name="export"),
    path(STUDY, include("evaluation.auditor_urls")),
]
