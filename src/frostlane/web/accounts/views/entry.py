"""Pages for someone who is not signed in yet."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from frostlane.web import limits
from frostlane.web.accounts import forms, services, setup
from frostlane.web.accounts.models import User
from frostlane.web.refusals import Refusal


class SignIn(auth.LoginView):
    template_name = "accounts/login.html"
    form_class = forms.SignInForm

    def form_valid(self, form: Any) -> HttpResponse:
        # An account that the operator made has no language yet, and its e-mail needs one.
        User.objects.filter(pk=form.get_user().pk, language="").update(language=get_language())
        self.request.session.clear_expired()  # Django leaves that to a scheduled command.
        return super().form_valid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, new_site=not settings.DEMO and setup.is_needed())


@login_not_required
def admin_login(request: HttpRequest) -> HttpResponse:
    """The admin site shares the one throttled sign-in page."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied
    return auth.redirect_to_login(request.GET.get("next", "/admin/"))


def _enter(request: HttpRequest, user: User, welcome: str, page: str = settings.LOGIN_REDIRECT_URL) -> HttpResponse:
    login(request, user)
    messages.success(request, welcome)
    return redirect(page)


@login_not_required
def first_administrator(request: HttpRequest, secret: str) -> HttpResponse:
    if not setup.allows(secret):
        raise Refusal("not_found", _("This link has been used or has expired."), 404)
    form = forms.NewUserForm(request.POST or None)
    if form.is_valid():
        user = services.create_administrator(form)
        return _enter(request, user, _("The site is ready."), "accounts:verification")
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
def sign_up(request: HttpRequest) -> HttpResponse:
    company, manager = forms.NewCompanyForm(request.POST or None), forms.NewUserForm(request.POST or None)
    if company.is_valid() and manager.is_valid():
        return _enter(request, services.sign_up(company, manager, limits.address_of(request)), _("Welcome."))
    return render(request, "accounts/signup.html", {"company": company, "manager": manager})


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = services.invitation_for(secret)
    form = forms.NewUserForm(request.POST or None, initial={"email": invitation.email})
    if form.is_valid():
        return _enter(request, services.join(invitation, form), _("Welcome."))
    return render(request, "accounts/join.html", {"form": form, "company": invitation.company})


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = forms.EmailForm(request.POST or None)
    if form.is_valid():
        services.mail_reset_links(form.cleaned_data["email"])
        messages.success(request, _("If that address has an account, a link is on its way to it."))
        return redirect("accounts:login")
    return render(request, "accounts/forgot_password.html", {"form": form, "sends_mail": settings.EMAIL_ENABLED})


class NewPassword(auth.PasswordResetConfirmView):
    template_name = "accounts/new_password.html"
    form_class = forms.NewPasswordForm
    success_url = reverse_lazy("accounts:login")

    def form_valid(self, form: Any) -> HttpResponse:
        services.unlock(form.user)
        messages.success(self.request, _("Your password is changed. Sign in with it."))
        return super().form_valid(form)


@login_not_required
@require_POST
def switch_language(request: HttpRequest) -> HttpResponse:
    """For this browser, and for the account's e-mail."""
    language = request.POST.get("language")
    if language not in dict(settings.LANGUAGES):
        raise Refusal("invalid", _("The site does not have that language."), 422)
    if request.user.is_authenticated:
        User.objects.filter(pk=request.user.pk).update(language=language)
    return set_language(request)
