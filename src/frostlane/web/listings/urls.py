from django.urls import path, register_converter
from django.urls.converters import StringConverter

from frostlane.web.listings import views
from frostlane.web.listings.models import KINDS


class KindConverter(StringConverter):
    regex = "|".join(KINDS)


register_converter(KindConverter, "kind")

app_name = "listings"
urlpatterns = [
    path("<kind:kind>/", views.board, name="board"),
    path("<kind:kind>/new/", views.new, name="new"),
    path("<kind:kind>/<int:pk>/", views.detail, name="detail"),
]
