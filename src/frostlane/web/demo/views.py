"""One-click sign-in. This app is installed only under `frostlane demo`, which listens on loopback alone."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from frostlane.web.accounts.models import User
from frostlane.web.demo.seeding import ROLES


@login_not_required
@require_POST
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.POST.get("role") not in ROLES:
        raise Http404
    login(request, get_object_or_404(User, username=request.POST["role"]))
    return redirect("dispatch:home")
