"""Accounts and their tokens. No call makes a token, or revoking one that had leaked would not be enough."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from django.contrib.auth.models import User
from ninja import Query
from pydantic import Field

from pensieve.api.given import Given, Id, Name
from pensieve.api.paging import Page, Paging, found, paged
from pensieve.api.routes import ANYONE, route
from pensieve.shapes import Shape, Username
from pipeline.actions import tokens, users
from pipeline.actions.roles import Role, role_of


class CallerOut(Shape):
    username: str
    role: Role = Field(description="What this token may do, which can be less than its user may.")


class UserOut(Shape):
    id: int
    username: str
    email: str
    byline: str
    role: Role | None
    active: bool

    @classmethod
    def many(cls, rows: Sequence[User]) -> list[Self]:
        return [
            cls.model_validate(dict(vars(user), role=role_of(user), active=user.is_active, byline=user.get_full_name()))
            for user in rows
        ]


class UserIn(Given):
    username: Name
    role: Role
    email: Name = ""


class UserChangeIn(Given):
    role: Role
    email: Name
    active: bool
    byline: Name | None = Field(default=None, description="Their name on posts. Left out, it stays as it is.")


class TokenOut(Shape):
    id: int
    name: str
    user: Username
    role: str
    prefix: str
    created_at: datetime
    last_used_at: datetime | None
    revoked_at: datetime | None


@route("GET /me", ANYONE)
def who_am_i(by: User) -> CallerOut:
    return CallerOut(username=by.username, role=tokens.acting_role(by))


@route("GET /users", "auth.view_user")
def list_users(by: User, query: Query[Paging]) -> Page[UserOut]:
    return paged(users.people().prefetch_related("groups").order_by("pk"), query, UserOut)


@route("POST /users", "auth.add_user", status=201)
def add_user(by: User, body: UserIn) -> UserOut:
    """They have no password until an admin gives them a sign-in link."""
    return UserOut.of(users.add_user(body.username, body.role, email=body.email, by=by))


@route("PUT /users/{user_id}", users.CHANGE)
def change_user(by: User, user_id: Id, body: UserChangeIn) -> UserOut:
    return UserOut.of(users.change_user(found(users.people(), user_id).pk, **dict(body), by=by))


@route("GET /tokens", "pipeline.view_token")
def list_tokens(by: User, query: Query[Paging]) -> Page[TokenOut]:
    return paged(tokens.all_tokens(), query, TokenOut)


@route("POST /tokens/{token_id}/revoke", "pipeline.delete_token")
def revoke_token(by: User, token_id: Id) -> TokenOut:
    return TokenOut.of(tokens.revoke_token(token_id, by=by))
