from django.urls import path

from frostlane.web.plans import views

app_name = "plans"
urlpatterns = [
    path("plans/", views.overview, name="list"),
    path("plans/new/", views.new, name="new"),
    path("plans/<int:pk>/", views.detail, name="detail"),
    path("plans/<int:pk>/progress/", views.progress, name="progress"),
    path("plans/<int:pk>/change/", views.change, name="change"),
    path("plans/<int:pk>/export/", views.export, name="export"),
    path("plans/<int:pk>/sheets/", views.driver_sheets, name="sheets"),
    path("trucks/<int:pk>/way-home/", views.way_home, name="way_home"),
]
