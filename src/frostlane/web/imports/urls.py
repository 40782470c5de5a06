from django.urls import path

from frostlane.web.imports import views

app_name = "imports"
urlpatterns = [
    path("import/", views.upload, name="upload"),
    path("import/<uuid:pk>/", views.preview, name="preview"),
    path("import/<uuid:pk>/decide/", views.decide, name="decide"),
    path("import/<uuid:pk>/bad-rows/", views.bad_rows, name="bad_rows"),
    path("import/template/<slug:kind>/", views.template, name="template"),
    path("export/<slug:what>/", views.export, name="export"),
]
