import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


def digest_of(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash protects them as well as a slow one would."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Company(models.Model):
    """`contact_name`, `phone` and `email` are private: only the two sides of a deal see each other's."""

    name = models.CharField(_("company name"), max_length=100, unique=True)
    ships = models.BooleanField(_("ships cargo"), default=False)
    carries = models.BooleanField(_("runs refrigerated trucks"), default=False)
    stores = models.BooleanField(_("runs cold stores"), default=False)
    verified = models.BooleanField(_("verified"), default=False)
    contact_name = models.CharField(_("contact person"), max_length=100, blank=True)
    phone = models.CharField(_("phone"), max_length=40, blank=True)
    email = models.EmailField(_("e-mail"), blank=True)
    created_at = models.DateTimeField(_("joined"), default=timezone.now)

    class Meta:
        verbose_name = _("company")
        verbose_name_plural = _("companies")

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    company = models.ForeignKey(
        Company, models.PROTECT, null=True, blank=True, related_name="users", verbose_name=_("company")
    )
    is_manager = models.BooleanField(_("manages the company's details and team"), default=False)
    is_dispatcher = models.BooleanField(_("dispatcher: acts for every company"), default=False)
    language = models.CharField(_("language"), max_length=10, choices=settings.LANGUAGES, blank=True)

    def acts_for(self, company_id: int | None) -> bool:
        return self.is_dispatcher or (company_id is not None and company_id == self.company_id)


class ApiTokens(models.Manager["ApiToken"]):
    def issue(self, user: User, name: str) -> str:
        """A new token. Only its hash is kept, so this is the one time that it can be shown."""
        secret = f"fl_{secrets.token_urlsafe(32)}"
        self.create(user=user, name=name, digest=digest_of(secret))
        return secret

    def user_of(self, secret: str) -> User | None:
        found = self.select_related("user__company").filter(digest=digest_of(secret), user__is_active=True).first()
        return found.user if found else None


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    objects = ApiTokens()

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name
