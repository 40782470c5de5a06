from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe

from frostlane.web import failures
from frostlane.web.accounts.models import Company
from frostlane.web.accounts.views.entry import admin_login
from frostlane.web.api import api


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    Company.objects.exists()
    return JsonResponse({"status": "ok"})


# Django tries the API's eighty routes in turn, so the busiest come first.
_routes, _app, _namespace = api.urls
_routes.sort(key=lambda route: not str(route.pattern).endswith("/matches"))

urlpatterns = [
    path("healthz", health, name="health"),
    path("api/v1/", (_routes, _app, _namespace)),
    path("admin/login/", admin_login),
    path("admin/", admin.site.urls),
    *(path("", include(f"frostlane.web.{app}.urls")) for app in settings.FROSTLANE_APPS),
]

handler400 = handler403 = handler404 = failures.bad_request
handler500 = failures.server_error
