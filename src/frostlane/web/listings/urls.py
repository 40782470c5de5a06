from django.urls import path, register_converter
from django.urls.converters import StringConverter

from frostlane.web.listings import asset_views, board_views, completion, views
from frostlane.web.listings.models import KINDS


class KindConverter(StringConverter):
    regex = "|".join(KINDS)


class AssetConverter(StringConverter):
    regex = "vehicles|rooms"


register_converter(KindConverter, "kind")
register_converter(AssetConverter, "asset")

app_name = "listings"
urlpatterns = [
    path("<kind:kind>/", board_views.board, name="board"),
    path("<kind:kind>/several/", board_views.several, name="several"),
    path("<kind:kind>/new/", views.new, name="new"),
    path("<kind:kind>/<int:pk>/", views.detail, name="detail"),
    path("<kind:kind>/<int:pk>/edit/", views.edit, name="edit"),
    path("<kind:kind>/<int:pk>/close/", views.close, name="close"),
    path("<kind:kind>/<int:pk>/repost/", views.repost, name="repost"),
    path("complete/<slug:source>/", completion.complete, name="complete"),
    path("fleet/", asset_views.overview, name="assets"),
    path("fleet/<asset:what>/new/", asset_views.change, name="new_asset"),
    path("fleet/<asset:what>/<int:pk>/", asset_views.change, name="edit_asset"),
    path("fleet/<asset:what>/<int:pk>/remove/", asset_views.remove, name="remove_asset"),
]
