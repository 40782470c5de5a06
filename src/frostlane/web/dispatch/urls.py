from django.urls import path

import frostlane.web.listings.urls  # noqa: F401  It registers the `kind` converter.
from frostlane.web.dispatch import exports, views

app_name = "dispatch"
urlpatterns = [
    path("", views.home, name="home"),
    path("inbox/", views.notices, name="inbox"),
    path("inbox/badge/", views.badge, name="badge"),
    path("lanes/", views.saved_lanes, name="lanes"),
    path("lanes/<int:pk>/delete/", views.delete_lane, name="delete_lane"),
    path("<kind:kind>/<int:pk>/matches.xlsx", exports.matches, {"format": "xlsx"}, name="matches_xlsx"),
    path("<kind:kind>/<int:pk>/matches.csv", exports.matches, {"format": "csv"}, name="matches_csv"),
]
