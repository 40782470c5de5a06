from typing import Any

from django.contrib.auth import authenticate
from django.core.exceptions import NON_FIELD_ERRORS
from django.db.models import QuerySet
from django.forms import BaseForm, model_to_dict
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from ninja import Router, Status
from ninja.pagination import paginate

from frostlane.web import limits
from frostlane.web.accounts import forms, schemas, services
from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.models import ApiToken, Company, Invitation, User
from frostlane.web.refusals import Refusal, invalid_fields

router = Router(tags=["accounts"])


def _valid[Form: BaseForm](form: Form) -> Form:
    if form.is_valid():
        return form
    # Pages ask for a password twice, in fields that end in 1 and 2.
    named = ((name.removeprefix(NON_FIELD_ERRORS).rstrip("12"), problems) for name, problems in form.errors.items())
    raise invalid_fields(list(dict.fromkeys((name, str(each)) for name, problems in named for each in problems)))


def _new_user(user: schemas.NewUser) -> forms.NewUserForm:
    return _valid(forms.NewUserForm(user.dict() | {"password1": user.password, "password2": user.password}))


def _entered(user: User) -> Status[dict[str, Any]]:
    return Status(201, {"user": user, "token": services.issue_token(user, "API")})


@router.post("/sign-up", auth=None, response={201: schemas.Entered})
def sign_up(request: HttpRequest, body: schemas.SignUp) -> Status[dict[str, Any]]:
    """Create a company and its first manager. It can post and deal once the operator has verified it."""
    limits.count_request(request, None)
    company = _valid(forms.NewCompanyForm(body.company.dict()))
    return _entered(services.sign_up(company, _new_user(body.user), limits.address_of(request)))


@router.post("/sign-in", auth=None, response={201: schemas.Entered})
def sign_in(request: HttpRequest, body: schemas.Credentials) -> Status[dict[str, Any]]:
    """Exchange a password for a new token. Keep the token: it lasts until it is revoked."""
    limits.count_request(request, None)
    user = authenticate(request, username=body.username, password=body.password)
    if user is None:
        raise Refusal("unauthorized", _("Wrong username or password."), 401)
    services.unlock(user)
    return _entered(user)


@router.post("/join", auth=None, response={201: schemas.Entered})
def join(request: HttpRequest, body: schemas.Joining) -> Status[dict[str, Any]]:
    """Accept an invitation to a company."""
    limits.count_request(request, None)
    return _entered(services.join(services.invitation_for(body.secret), _new_user(body.user)))


@router.post("/password-reset", auth=None, response={204: None})
def reset_password(request: HttpRequest, body: schemas.Address) -> None:
    """E-mail a link for choosing a new password. The answer is the same whether or not the address has an account."""
    limits.count_request(request, None)
    services.mail_reset_links(_valid(forms.EmailForm(body.dict())).cleaned_data["email"])


@router.get("/me", response=schemas.Me)
def me(request: SignedIn) -> User:
    """Your account and company."""
    return request.user


@router.patch("/me", response=schemas.Me)
def change_me(request: SignedIn, body: schemas.ProfileChange) -> User:
    """Change your language or e-mail address."""
    values = model_to_dict(request.user, forms.ProfileForm.Meta.fields) | body.dict(exclude_none=True)
    services.save_details(_valid(forms.ProfileForm(values, instance=request.user)))
    return request.user


@router.post("/me/password", response={204: None})
def change_password(request: SignedIn, body: schemas.PasswordChange) -> None:
    """Change your password. Browsers are signed out, and tokens go on working."""
    values = body.dict() | {"new_password1": body.new_password, "new_password2": body.new_password}
    _valid(forms.PasswordChangeForm(request.user, values)).save()


@router.patch("/me/company", response=schemas.OwnCompany)
def change_company(request: SignedIn, body: schemas.CompanyChange) -> Company:
    """Change what your company does, or its contact details. For managers."""
    company = services.managed_company(request.user)
    values = model_to_dict(company, forms.CompanyForm.Meta.fields) | body.dict(exclude_none=True)
    services.save_details(_valid(forms.CompanyForm(values, instance=company)))
    return company


@router.get("/team", response=list[schemas.Member])
@paginate
def team(request: SignedIn) -> QuerySet[User]:
    """The people in your company."""
    return services.team_of(request.user)


@router.patch("/team/{int:id}", response=schemas.Member)
def set_role(request: SignedIn, id: int, body: schemas.RoleChange) -> User:
    """Make a colleague a manager, or an ordinary member. For managers."""
    return services.set_manager(request.user, id, body.is_manager)


@router.delete("/team/{int:id}", response={204: None})
def remove_member(request: SignedIn, id: int) -> None:
    """Close a colleague's account and revoke its tokens. For managers."""
    services.remove_member(request.user, id)


@router.get("/invitations", response=list[schemas.InvitationOut])
@paginate
def invitations(request: SignedIn) -> QuerySet[Invitation]:
    """Your company's open invitations. For managers."""
    return services.invitations_of(request.user)


@router.post("/invitations", response={201: schemas.NewInvitation})
def invite(request: SignedIn, body: schemas.Address) -> Status[dict[str, Any]]:
    """Make a link that lets one person join your company within 7 days. For managers."""
    email = _valid(forms.InvitationForm(body.dict())).cleaned_data["email"]
    invitation, secret, mailed = services.invite(request.user, email)
    link = request.build_absolute_uri(reverse("accounts:join", args=[secret]))
    return Status(201, {"invitation": invitation, "secret": secret, "link": link, "mailed": mailed})


@router.delete("/invitations/{int:id}", response={204: None})
def withdraw_invitation(request: SignedIn, id: int) -> None:
    """Withdraw an invitation. For managers."""
    services.withdraw_invitation(request.user, id)


@router.get("/tokens", response=list[schemas.TokenOut])
@paginate
def tokens(request: SignedIn) -> QuerySet[ApiToken]:
    """Your tokens, without their secrets."""
    return request.user.tokens.order_by("pk")


@router.post("/tokens", response={201: schemas.NewToken})
def issue_token(request: SignedIn, body: schemas.TokenName) -> Status[dict[str, str]]:
    """Make a token that acts as you."""
    name = _valid(forms.TokenForm(body.dict())).cleaned_data["name"]
    return Status(201, {"token": services.issue_token(request.user, name)})


@router.delete("/tokens/{int:id}", response={204: None})
def revoke_token(request: SignedIn, id: int) -> None:
    """Revoke one of your tokens."""
    services.revoke_token(request.user, id)


@router.get("/verification", response=list[schemas.OwnCompany])
@paginate
def waiting_companies(request: SignedIn) -> QuerySet[Company]:
    """The companies that wait to be verified. For the operator."""
    return services.waiting_companies(request.user)


@router.post("/verification/{int:id}/verify", response=schemas.OwnCompany)
def verify(request: SignedIn, id: int) -> Company:
    """Let a company post and deal. For the operator."""
    return services.verify(request.user, id)


@router.post("/verification/{int:id}/turn-down", response=schemas.OwnCompany)
def turn_down(request: SignedIn, id: int) -> Company:
    """Close the accounts of a company that is not verified. For the operator."""
    return services.turn_down(request.user, id)
