from django.urls import URLPattern, URLResolver, path

from evaluation.views import results

STUDY = "studies/<uuid:study_id>/"
ROUND = STUDY + "rounds/<int:number>/"

urlpatterns: list[URLPattern | URLResolver] = [
    path(ROUND + "results/", results.results, name="results"),
    path(ROUND + "results/<slug:slug>.svg", results.chart, name="result-chart"),
]
