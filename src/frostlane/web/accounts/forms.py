"""What accounts accept. The API checks its input with these forms too."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth
from django.utils.translation import gettext_lazy as _

from frostlane.web import limits
from frostlane.web.accounts.models import Company, User

ROLES = ["ships", "carries", "stores"]
_SHOWN_TO_PARTNERS = _("Shown only to a company that you have agreed a deal with.")
_EMAIL_USE = _("Optional. For recommendations, and for resetting your password.")
_PASSWORD_RULES = _("At least 8 characters, not only digits, and not a common password.")


class CompanyForm(forms.ModelForm[Company]):
    """The name is not here: the operator verified it, so only the operator changes it."""

    class Meta:
        model = Company
        fields = [*ROLES, "contact_name", "phone", "email"]
        help_texts = {"phone": _SHOWN_TO_PARTNERS}
        widgets = {"phone": forms.TextInput({"type": "tel"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["contact_name"].required = self.fields["phone"].required = True

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not any(self.cleaned_data.get(role) for role in ROLES):
            self.add_error(None, _("Choose at least one thing that the company does."))
        return self.cleaned_data


class NewCompanyForm(CompanyForm):
    class Meta(CompanyForm.Meta):
        fields = ["name", *ROLES, "contact_name", "phone"]

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if Company.objects.filter(name__iexact=name).exists():
            raise forms.ValidationError(_("This company is here already. Ask its manager for an invitation."))
        return name


class NewUserForm(auth.UserCreationForm[User]):
    class Meta(auth.UserCreationForm.Meta):
        model = User
        fields = ("username", "email")
        help_texts = {"username": _("Letters, digits or Chinese characters, without spaces."), "email": _EMAIL_USE}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs.pop("autofocus")
        self.fields["password1"].help_text, self.fields["password2"].help_text = _PASSWORD_RULES, ""


class ProfileForm(forms.ModelForm[User]):
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("As the browser")), *settings.LANGUAGES], required=False
    )
    password = forms.CharField(
        label=_("Current password"),
        help_text=_("Needed only to change the e-mail address."),
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    class Meta:
        model = User
        fields = ["language", "email"]
        help_texts = {"email": _EMAIL_USE}

    def clean_password(self) -> None:
        # Whoever sets the address can reset the password through it.
        if "email" not in self.changed_data:
            return
        limits.PASSWORD_CHECKS.spend(self.instance.pk)
        if not self.instance.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("Enter your current password to change the e-mail address."))


class _ShortPasswordHelp:
    fields: dict[str, forms.Field]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text, self.fields["new_password2"].help_text = _PASSWORD_RULES, ""


class PasswordChangeForm(_ShortPasswordHelp, auth.PasswordChangeForm):
    def clean_old_password(self) -> str:
        limits.PASSWORD_CHECKS.spend(self.user.pk)
        return super().clean_old_password()


class NewPasswordForm(_ShortPasswordHelp, auth.SetPasswordForm):  # type: ignore[type-arg]
    pass


class SignInForm(auth.AuthenticationForm):
    error_messages = {**auth.AuthenticationForm.error_messages, "invalid_login": _("Wrong username or password.")}


class EmailForm(forms.Form):
    email = forms.EmailField(label=_("E-mail"), max_length=254)


class InvitationForm(forms.Form):
    email = forms.EmailField(
        label=_("E-mail"),
        help_text=_("Optional. You get a link either way, which you can send by WeChat or text."),
        max_length=254,
        required=False,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=100)
