import hashlib
import re
import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from typing import ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractUser, UserManager
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.web.contacts import has_contact


def digest_of(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash protects them as well as a slow one would."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


_PHONE = RegexValidator(r"^(?=(\D*\d){5})[\d ()（）+,，/;；.x转-]+$", _("Enter a phone number."))


def plain_name(name: str) -> None:
    """Everyone sees a company's name."""
    if has_contact(name) or not re.fullmatch(r"[\w ()（）.,，、·&'’+-]+", name):
        raise ValidationError(_("Give the registered name only, without a phone number or other contact details."))


class Company(models.Model):
    """`contact_name`, `phone` and `email` are private: only the two sides of a deal see each other's."""

    name = models.CharField(_("company name"), max_length=100, unique=True, validators=[plain_name])
    ships = models.BooleanField(_("ships cargo"), default=False)
    carries = models.BooleanField(_("runs refrigerated trucks"), default=False)
    stores = models.BooleanField(_("runs cold stores"), default=False)
    verified = models.BooleanField(_("verified"), default=False)
    contact_name = models.CharField(_("contact person"), max_length=100, blank=True)
    phone = models.CharField(_("phone"), max_length=40, blank=True, validators=[_PHONE])
    email = models.EmailField(_("e-mail"), blank=True)
    created_at = models.DateTimeField(_("joined"), default=timezone.now)

    class Meta:
        verbose_name = _("company")
        verbose_name_plural = _("companies")

    def __str__(self) -> str:
        return self.name


class Users(UserManager["User"]):
    def named(self, username: str | None) -> models.QuerySet[User]:
        """Letter case does not count: it would not on MySQL, and phones capitalise a first letter unasked."""
        return self.filter(username__iexact=username)

    def get_by_natural_key(self, username: str | None) -> User:
        return self.named(username).get()


class User(AbstractUser):
    company = models.ForeignKey(
        Company, models.PROTECT, null=True, blank=True, related_name="users", verbose_name=_("company")
    )
    is_manager = models.BooleanField(_("manages the company's details and team"), default=False)
    is_dispatcher = models.BooleanField(_("dispatcher: acts for every company"), default=False)
    language = models.CharField(_("language"), max_length=10, choices=settings.LANGUAGES, blank=True)

    objects: ClassVar[Users] = Users()

    @property
    def is_operator(self) -> bool:
        return self.is_staff and self.has_perm("accounts.change_company")

    def acts_for(self, company_id: int | None) -> bool:
        return self.is_dispatcher or (company_id is not None and company_id == self.company_id)


# The dates are read only if they are asked for.
_USER_FIELDS = [field for field in User._meta.concrete_fields if not isinstance(field, models.DateTimeField)]
_USER_NAMES = [field.attname for field in _USER_FIELDS]
_USER_FLAGS = [place for place, field in enumerate(_USER_FIELDS) if isinstance(field, models.BooleanField)]
_TOKENS_USER = f"""SELECT t.last_used_on = %s, {", ".join(f"u.{field.column}" for field in _USER_FIELDS)}
    FROM accounts_apitoken t JOIN accounts_user u ON u.id = t.user_id WHERE t.digest = %s AND u.is_active"""


class ApiTokens(models.Manager["ApiToken"]):
    def issue(self, user: User, name: str) -> str:
        """A new token. Only its hash is kept, so this is the one time that it can be shown."""
        secret = f"fl_{secrets.token_urlsafe(32)}"
        self.create(user=user, name=name, digest=digest_of(secret))
        return secret

    def user_of(self, secret: str) -> User | None:
        """Every API call starts here, and the ORM takes longer to build this query than the database to answer it."""
        digest, today = digest_of(secret), timezone.now().date()
        with connection.cursor() as cursor:
            cursor.execute(_TOKENS_USER, [today.isoformat(), digest])
            row = cursor.fetchone()
        if row is None:
            return None
        used_today, *values = row
        if not used_today:
            with suppress(DatabaseError):  # Reading goes on while the disk is full.
                self.filter(digest=digest).update(last_used_on=today)
        for place in _USER_FLAGS:
            values[place] = bool(values[place])
        return User.from_db(DEFAULT_DB_ALIAS, _USER_NAMES, values)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    last_used_on = models.DateField(_("last used"), null=True, editable=False)

    objects = ApiTokens()

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name


class Invitations(models.QuerySet["Invitation"]):
    def open(self) -> Invitations:
        return self.filter(created_at__gt=timezone.now() - Invitation.LIFETIME)


class Invitation(models.Model):
    """A link that lets one person join a company. Using or withdrawing it deletes it."""

    LIFETIME = timedelta(days=7)

    company = models.ForeignKey(Company, models.CASCADE, related_name="invitations")
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    email = models.EmailField(_("e-mail"), blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = Invitations.as_manager()

    def __str__(self) -> str:
        return self.email

    @property
    def expires_at(self) -> datetime:
        return self.created_at + self.LIFETIME


class Turn(models.Model):
    """A row for one company's writers to queue on. Nothing refers to it."""

    company = models.OneToOneField(Company, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.company_id)
