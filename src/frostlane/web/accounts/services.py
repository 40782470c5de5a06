"""What can be done to accounts, and by whom. Pages and the API both call these."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from axes.utils import reset as forget_failed_sign_ins
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.signals import post_save
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import get_language

from frostlane.text import Text
from frostlane.web import limits
from frostlane.web.accounts import mail
from frostlane.web.accounts.forms import CompanyForm, NewCompanyForm, NewUserForm, ProfileForm
from frostlane.web.accounts.models import ApiToken, Company, Invitation, User, digest_of
from frostlane.web.accounts.turns import turn_of
from frostlane.web.refusals import Refusal

MOST_TOKENS = 100
MOST_INVITATIONS = 100


@contextmanager
def _claiming_names() -> Iterator[None]:
    """A form checks that a name is free, but another request can take it before this one saves."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        raise Refusal("name_taken", Text("That name has just been taken. If it was by you, sign in.")) from error


def _new_user(form: NewUserForm) -> User:
    """Unsaved. Hashing the password is slow, so it is done before a transaction starts."""
    user = form.save(commit=False)
    user.language = get_language() or ""
    return user


def create_administrator(form: NewUserForm) -> User:
    user = _new_user(form)
    user.is_staff = user.is_superuser = user.is_dispatcher = True
    with _claiming_names():
        user.save()
    return user


def sign_up(company: NewCompanyForm, manager: NewUserForm, address: str) -> User:
    limits.SIGN_UPS.spend(address)
    user = _new_user(manager)
    with _claiming_names():
        user.company, user.is_manager = company.save(), True
        user.save()
    news = Text("%(company)s has signed up and is waiting to be verified.", company=str(user.company))
    for operator in User.objects.filter(is_superuser=True, is_active=True):
        mail.send(operator.email, operator.language, news, reverse("accounts:verification"))
    return user


def waiting_companies(operator: User) -> QuerySet[Company]:
    if not operator.is_operator:
        raise PermissionDenied
    in_use = User.objects.filter(company=OuterRef("pk"), is_active=True)
    # As a plain EXISTS, MySQL would start from the users, and read them all.
    users = Subquery(in_use.values("pk")[:1])
    return Company.objects.alias(user=users).filter(verified=False, user__isnull=False).order_by("pk")


def verify(operator: User, company_id: int) -> Company:
    if not operator.is_operator:
        raise PermissionDenied
    changed = Company.objects.filter(pk=company_id, verified=False).update(verified=True)
    company = get_object_or_404(Company, pk=company_id)
    if changed:
        # An update sends no signal, and the apps above listen for one.
        post_save.send(Company, instance=company, created=False, raw=False)
        news = Text("%(company)s is verified. You can post listings and make deals now.", company=company.name)
        for user in company.users.filter(is_active=True):
            mail.send(user.email, user.language, news, "/")
    return company


@transaction.atomic
def turn_down(operator: User, company_id: int) -> Company:
    """Close the accounts of a company that is not verified. Nothing is deleted, so the admin site can undo it."""
    company = get_object_or_404(waiting_companies(operator), pk=company_id)
    company.users.filter(is_staff=False, is_dispatcher=False).update(is_active=False)
    company.invitations.all().delete()
    return company


def company_of(user: User) -> Company:
    if user.company is None:
        raise Refusal("no_company", Text("Your account belongs to no company."), 403)
    return user.company


def managed_company(user: User) -> Company:
    company = company_of(user)
    if not user.is_manager:
        raise Refusal("forbidden", Text("Only a manager of your company can do this."), 403)
    return company


def save_details(form: CompanyForm | ProfileForm) -> None:
    """Only the form's own fields, so that it cannot undo what the operator has just changed."""
    form.instance.save(update_fields=form.Meta.fields)


def team_of(user: User) -> QuerySet[User]:
    return company_of(user).users.filter(is_active=True).order_by("pk")


@contextmanager
def _changing_member(manager: User, member_id: int) -> Iterator[User]:
    """Nobody changes their own place, and managers take turns, so a company always keeps one."""
    get_object_or_404(team_of(manager), pk=member_id)  # A stranger is turned away before anything is written.
    with turn_of(company_of(manager)):
        member = get_object_or_404(team_of(manager), pk=member_id)
        managed_company(get_object_or_404(team_of(manager), pk=manager.pk))
        if member == manager:
            raise Refusal("own_account", Text("Ask another manager to change or remove your own account."))
        if member.is_staff or member.is_dispatcher:
            raise Refusal("forbidden", Text("Only the operator can change this account."), 403)
        yield member
        member.save(update_fields=["is_manager", "is_active"])
        if not member.is_manager:
            Invitation.objects.filter(invited_by=member).delete()


def set_manager(manager: User, member_id: int, is_manager: bool) -> User:
    with _changing_member(manager, member_id) as member:
        member.is_manager = is_manager
    return member


def remove_member(manager: User, member_id: int) -> None:
    """The account is closed and not deleted, since listings and deals record who did what."""
    with _changing_member(manager, member_id) as member:
        member.is_manager = member.is_active = False
        member.tokens.all().delete()


def invitations_of(manager: User) -> QuerySet[Invitation]:
    return Invitation.objects.open().filter(company=managed_company(manager)).order_by("pk")


def invite(manager: User, email: str) -> tuple[Invitation, str, bool]:
    """The invitation, its secret, which is not kept, and whether it went out by e-mail."""
    company = managed_company(manager)
    if invitations_of(manager).count() >= MOST_INVITATIONS:
        raise Refusal("too_many", Text("Too many invitations are open. Withdraw some first."))
    # Anyone can sign up, so only a verified company may have the site write to a stranger.
    address = email if company.verified else ""
    if address:
        limits.MAILS_TO_ONE_ADDRESS.spend(address.lower())
    secret = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(company=company, invited_by=manager, email=email, digest=digest_of(secret))
    news = Text("%(company)s invites you to its team on Frostlane.", company=company.name)
    return invitation, secret, mail.send(address, "", news, reverse("accounts:join", args=[secret]))


def withdraw_invitation(manager: User, invitation_id: int) -> None:
    own = Invitation.objects.filter(company=company_of(manager))
    invitation = get_object_or_404(own, pk=invitation_id)
    managed_company(manager)
    invitation.delete()


def _spent_invitation() -> Refusal:
    return Refusal("not_found", Text("This invitation has been used or has expired. Ask for a new one."), 404)


def invitation_for(secret: str) -> Invitation:
    found = Invitation.objects.open().filter(digest=digest_of(secret), invited_by__is_active=True).first()
    if found is None:
        raise _spent_invitation()
    return found


def join(invitation: Invitation, form: NewUserForm) -> User:
    user = _new_user(form)
    user.company = invitation.company
    with _claiming_names():
        deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
        if not deleted:
            raise _spent_invitation()
        user.save()
    return user


def issue_token(user: User, name: str) -> str:
    if user.tokens.count() >= MOST_TOKENS:
        raise Refusal("too_many", Text("You have too many tokens. Revoke some first."))
    return ApiToken.objects.issue(user, name)


def revoke_token(user: User, token_id: int) -> None:
    get_object_or_404(user.tokens, pk=token_id).delete()


def reset_path(user: User) -> str:
    """Where the user can choose a new password: once, and within a day."""
    name = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:new_password", args=[name, default_token_generator.make_token(user)])


def mail_reset_links(email: str) -> None:
    """Gives no sign of whether the address has an account."""
    if not settings.EMAIL_ENABLED:
        raise Refusal("no_email", Text("This site sends no e-mail. Ask its operator for a link."))
    limits.MAILS_TO_ONE_ADDRESS.spend(email.lower())
    for user in User.objects.filter(email__iexact=email, is_active=True)[:10]:
        news = Text("Choose a new Frostlane password for %(name)s, if you asked to.", name=user.username)
        mail.send(user.email, user.language, news, reset_path(user))


def unlock(user: User) -> None:
    forget_failed_sign_ins(username=user.username)
