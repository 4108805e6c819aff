"""Every failure of the API, in one shape."""

import logging
from http import HTTPStatus

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import Field

from pensieve.api.limits import TooFast, TooLarge
from pensieve.shapes import Message, Shape
from pipeline.actions.editing import Conflict
from pipeline.actions.tokens import BadToken
from pipeline.errors import BadInput, InvalidTransition, NotFound, PensieveError
from publishing.errors import BadArticle, PublishingError

logger = logging.getLogger(__name__)

MAX_PROBLEMS = 20
CODES = {
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    409: "conflict",
    413: "too_large",
    422: "bad_input",
    429: "too_many_requests",
    500: "fault",
    503: "unavailable",
}
# Failures whose own message is for the caller. The first that fits is taken.
STATUSES = {
    BadToken: 401,
    PermissionDenied: 403,
    NotFound: 404,
    InvalidTransition: 409,
    TooLarge: 413,
    TooFast: 429,
    BadInput | BadArticle: 422,
    PensieveError | PublishingError: 503,
}


class FieldProblem(Shape):
    field: str
    detail: str


class CurrentVersion(Shape):
    id: int
    name: str
    version: int
    text: str


class ErrorOut(Shape):
    status: int
    code: str = Field(json_schema_extra={"enum": [*CODES.values()]})
    detail: Message = Field(description="What happened and what to do, for a person.")
    fields: list[FieldProblem] = []
    current: CurrentVersion | None = Field(default=None, description="The version that an edit did not know of.")


def failure(status: int, detail: str, **more: object) -> ErrorOut:
    return ErrorOut.model_validate({"status": status, "code": CODES[status], "detail": detail, **more})


def explained(error: Exception) -> ErrorOut:
    if status := next((status for kinds, status in STATUSES.items() if isinstance(error, kinds)), None):
        said = str(error).encode(errors="replace").decode()
        return failure(status, said, current=error.current if isinstance(error, Conflict) else None)
    match error:
        case ValidationError():
            return _invalid(error)
        case AuthenticationError():
            return failure(401, "Send a token in the header `Authorization: Bearer TOKEN`.")
        case HttpError() if isinstance(error.__cause__, BadInput):  # Ninja wraps what the parser raises.
            return explained(error.__cause__)
        case Http404() | ObjectDoesNotExist():
            return failure(404, "There is no such thing. The calls are listed at /api/v1/docs; none ends in a slash.")
        case RequestDataTooBig():
            return failure(413, "The form's fields are too large. Send long text as a file.")
        case MultiPartParserError() | SuspiciousOperation():
            return failure(422, "The form or the query cannot be read. Send fewer fields, properly encoded.")
    logger.error("A call to the API failed", exc_info=error)
    if isinstance(error, OperationalError):
        return failure(503, "The database cannot be used just now. Try again shortly.")
    return failure(500, "Pensieve met a fault of its own. The server's log has the details.")


def respond(problem: ErrorOut) -> HttpResponse:
    response = HttpResponse(problem.model_dump_json(), "application/json", problem.status)
    if problem.status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    if problem.status == HTTPStatus.TOO_MANY_REQUESTS:
        response["Retry-After"] = "1"
    return response


def handle(request: HttpRequest, error: Exception) -> HttpResponse:
    return respond(explained(error))


def _invalid(error: ValidationError) -> ErrorOut:
    if [(each["loc"], each["type"]) for each in error.errors] == [(("body", "body"), "missing")]:
        return failure(422, "This call needs a JSON body. Its fields are listed at /api/v1/docs.")
    problems = [FieldProblem(field=_field(each["loc"]), detail=each["msg"]) for each in error.errors[:MAX_PROBLEMS]]
    return failure(422, " ".join(f"{each.field}: {each.detail}." for each in problems[:3]), fields=problems)


def _field(place: tuple[str | int, ...]) -> str:
    """Ninja puts the part of the request first, and then the name of the argument that takes it."""
    inner = place[2:] if place[:2] in (("body", "body"), ("query", "query")) else place[1:]
    return ".".join(map(str, inner))[:200] or "body"
