from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.forms import UserChangeForm
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from frostlane.web.accounts import services
from frostlane.web.accounts.forms import ROLES, NewUserForm
from frostlane.web.accounts.models import ApiToken, Company, User

admin.site.site_header = admin.site.site_title = _("Frostlane administration")


class NeverDeleted:
    """Listings and deals record who did what, so an account is closed and a company loses its verification."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Company)
class CompanyAdmin(NeverDeleted, admin.ModelAdmin[Company]):
    list_display = ["name", "verified", *ROLES, "contact_name", "phone", "created_at"]
    list_filter = ["verified", *ROLES]
    search_fields = ["name", "contact_name", "phone"]
    readonly_fields = ["created_at"]
    ordering = ["name"]
    actions = ["verify"]

    @admin.action(description=_("Verify the selected companies"), permissions=["change"])
    def verify(self, request: Any, companies: QuerySet[Company]) -> None:
        for company in companies:
            services.verify(request.user, company.pk)


class AccountForm(UserChangeForm):  # type: ignore[type-arg]
    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.named(name).exclude(pk=self.instance.pk).exists():
            raise ValidationError(self.instance.unique_error_message(User, ["username"]))
        return name


@admin.register(User)
class UserAdmin(NeverDeleted, auth.UserAdmin[User]):
    _place: Any = (_("Place in the exchange"), {"fields": ["company", "is_manager", "is_dispatcher"]})

    form = AccountForm
    add_form = NewUserForm
    add_fieldsets = [(None, {"fields": ["username", "email", "password1", "password2"]}), _place]
    fieldsets = [
        (None, {"fields": ["username", "password", "email", "language", "is_active"]}),
        _place,
        (_("Rights on this admin site"), {"fields": ["is_staff", "is_superuser", "groups"]}),
    ]
    list_display = ["username", "company", "is_active", "is_manager", "is_dispatcher", "last_login"]
    list_filter = ["is_active", "is_dispatcher", "is_staff"]
    list_select_related = ["company"]
    search_fields = ["username", "email", "company__name"]
    autocomplete_fields = ["company"]
    actions = ["make_reset_links"]

    @admin.action(description=_("Make a link for choosing a new password"), permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users[:20]:
            self.message_user(request, f"{user}: {request.build_absolute_uri(services.reset_path(user))}")


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin[ApiToken]):
    """For revoking. Users make their own."""

    list_display = readonly_fields = ("name", "user", "created_at", "last_used_on")
    search_fields = ["name", "user__username"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
