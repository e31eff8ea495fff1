from django.urls import include, path

from blindpanel import views

STUDY = "studies/<uuid:study_id>/"

urlpatterns = [
    path("", views.home, name="home"),
    path("studies/new/", views.start_study, name="start-study"),
    path(STUDY, include("deidentify.urls")),
    path(STUDY, include("panel.urls")),
    path("", include("evaluation.urls")),
]
