from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path

from frostlane.web.api import api


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", health, name="health"),
    path("api/v1/", api.urls),
    path("admin/", admin.site.urls),
    *(path("", include(f"frostlane.web.{app}.urls")) for app in settings.FROSTLANE_APPS),
]
