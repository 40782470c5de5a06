"""A user's own settings, their company's, and the operator's list of companies to verify."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frostlane.web.accounts import forms, services
from frostlane.web.accounts.access import SignedIn


def _done(request: SignedIn, message: str, page: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(f"accounts:{page}")


def profile(request: SignedIn) -> HttpResponse:
    form = forms.ProfileForm(request.POST or None, instance=request.user)
    if not form.is_valid():
        return render(request, "accounts/profile.html", {"form": form})
    services.save_details(form)
    if request.user.language:
        translation.activate(request.user.language)
    response = _done(request, _("Saved."), "settings")
    # The browser's own choice would hide the account's.
    response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
    return response


def password(request: SignedIn) -> HttpResponse:
    form = forms.PasswordChangeForm(request.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    update_session_auth_hash(request, form.save())
    return _done(request, _("Your password is changed, and your other browsers are signed out."), "settings")


def company(request: SignedIn) -> HttpResponse:
    own = services.managed_company(request.user) if request.POST else services.company_of(request.user)
    form = forms.CompanyForm(request.POST or None, instance=own)
    if not form.is_valid():
        return render(request, "accounts/company.html", {"form": form, "company": own})
    services.save_details(form)
    return _done(request, _("Saved."), "company")


@never_cache
def team(request: SignedIn) -> HttpResponse:
    form = forms.InvitationForm(request.POST or None)
    context: dict[str, object] = {"form": form, "members": services.team_of(request.user)}
    if form.is_valid():
        _invitation, secret, mailed = services.invite(request.user, form.cleaned_data["email"])
        link = request.build_absolute_uri(reverse("accounts:join", args=[secret]))
        context |= {"form": forms.InvitationForm(), "link": link, "mailed": mailed}
    if request.user.is_manager:
        context["invitations"] = services.invitations_of(request.user)
    return render(request, "accounts/team.html", context)


@require_POST
def set_role(request: SignedIn, pk: int) -> HttpResponse:
    services.set_manager(request.user, pk, request.POST.get("role") == "manager")
    return _done(request, _("Saved."), "team")


@require_POST
def remove_member(request: SignedIn, pk: int) -> HttpResponse:
    services.remove_member(request.user, pk)
    return _done(request, _("The account is closed, and its tokens are revoked."), "team")


@require_POST
def withdraw_invitation(request: SignedIn, pk: int) -> HttpResponse:
    services.withdraw_invitation(request.user, pk)
    return _done(request, _("The invitation is withdrawn."), "team")


@never_cache
def tokens(request: SignedIn) -> HttpResponse:
    form = forms.TokenForm(request.POST or None)
    context: dict[str, object] = {"form": form, "tokens": request.user.tokens.order_by("-pk")}
    if form.is_valid():
        context |= {"form": forms.TokenForm(), "secret": services.issue_token(request.user, form.cleaned_data["name"])}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: SignedIn, pk: int) -> HttpResponse:
    services.revoke_token(request.user, pk)
    return _done(request, _("The token is revoked."), "tokens")


def verification(request: SignedIn) -> HttpResponse:
    page = Paginator(services.waiting_companies(request.user), 50).get_page(request.GET.get("page"))
    context = {"page_obj": page, "sign_up_link": request.build_absolute_uri(reverse("accounts:signup"))}
    return render(request, "accounts/verification.html", context)


@require_POST
def verify(request: SignedIn, pk: int) -> HttpResponse:
    message = _("%(company)s is verified.") % {"company": services.verify(request.user, pk)}
    return _done(request, message, "verification")


@require_POST
def turn_down(request: SignedIn, pk: int) -> HttpResponse:
    message = _("%(company)s is turned down, and its accounts are closed.")
    return _done(request, message % {"company": services.turn_down(request.user, pk)}, "verification")
