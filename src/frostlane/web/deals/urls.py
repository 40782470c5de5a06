from django.urls import path, register_converter
from django.urls.converters import StringConverter

from frostlane.web.deals.views import bargaining, browsing, running


class ProviderConverter(StringConverter):
    regex = "trucks|stores"


register_converter(ProviderConverter, "provider")

app_name = "deals"
urlpatterns = [
    path("deals/", browsing.overview, name="list"),
    path("deals/<int:pk>/", running.detail, name="detail"),
    path("deals/<int:pk>/receipt/", running.receipt, name="receipt"),
    path("deals/offers/<int:pk>/", bargaining.offer, name="offer"),
    path("deals/new/<int:cargo_id>/<provider:kind>/<int:pk>/", bargaining.propose, name="propose"),
    path("deals/dismiss/<int:cargo_id>/<provider:kind>/<int:pk>/", bargaining.dismiss, name="dismiss"),
    path("trucks/<int:pk>/breakdown/", running.breakdown, name="breakdown"),
    path("companies/<int:pk>/", browsing.company, name="company"),
]
