"""The shapes of the accounts API. Lengths and rules are in the forms, which pages use too."""

from datetime import date, datetime
from typing import Literal

from ninja import Field, Schema


class Credentials(Schema):
    username: str = Field(max_length=150)
    password: str = Field(max_length=1000)


class NewUser(Credentials):
    email: str = ""


class NewCompany(Schema):
    name: str
    ships: bool = False
    carries: bool = False
    stores: bool = False
    contact_name: str
    phone: str


class SignUp(Schema):
    company: NewCompany
    user: NewUser


class Joining(Schema):
    secret: str = Field(description="From the invitation.")
    user: NewUser


class CompanyChange(Schema):
    ships: bool | None = None
    carries: bool | None = None
    stores: bool | None = None
    contact_name: str | None = None
    phone: str | None = None
    email: str | None = None


class ProfileChange(Schema):
    language: Literal["", "en", "zh-hans"] | None = None
    email: str | None = None
    password: str | None = Field(None, description="The current one, needed to change `email`.")


class PasswordChange(Schema):
    old_password: str
    new_password: str


class RoleChange(Schema):
    is_manager: bool


class Address(Schema):
    email: str = ""


class TokenName(Schema):
    name: str


class OwnCompany(Schema):
    id: int
    name: str
    ships: bool
    carries: bool
    stores: bool
    verified: bool
    contact_name: str
    phone: str
    email: str


class Member(Schema):
    id: int
    username: str
    email: str
    is_manager: bool


class Me(Member):
    language: str
    is_dispatcher: bool
    is_operator: bool
    company: OwnCompany | None


class NewToken(Schema):
    token: str = Field(description="Shown this once.")


class Entered(NewToken):
    user: Me


class TokenOut(Schema):
    id: int
    name: str
    created_at: datetime
    last_used_on: date | None


class InvitationOut(Schema):
    id: int
    email: str
    expires_at: datetime


class NewInvitation(Schema):
    invitation: InvitationOut
    secret: str = Field(description="Shown this once.")
    link: str
    mailed: bool
