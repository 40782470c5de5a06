from django.http import HttpRequest

from frostlane.web.api import api


@api.get("/empty-behind-token", operation_id="empty_behind_token")
@api.get("/empty", auth=None)
def empty(request: HttpRequest) -> dict[str, str]:
    return {}


from frostlane.web.urls import urlpatterns  # noqa: E402, F401  It reads the API's routes, so it comes last.
