from django.urls import path

from frostlane.web.insights import views

app_name = "insights"
urlpatterns = [
    path("dashboard/", views.overview, name="dashboard"),
    path("partners/", views.suggested_partners, name="partners"),
    path("recommender/", views.recommender, name="recommender"),
]
