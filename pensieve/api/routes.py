"""How a call is added to the API. A call is a plain function of the caller and typed arguments, so MCP can use it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any, NewType

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.openapi.docs import Swagger
from ninja.openapi.schema import OpenAPISchema
from ninja.security import HttpBearer
from pydantic import BaseModel

from pensieve.api import errors, limits
from pensieve.api.given import StrictParser
from pipeline.actions.tokens import authenticate, least_role
from pipeline.models.access import Token

ANYONE = "pipeline.view_topic"  # Every role has it.
ABOUT = "Whatever an editor can do at the desk. Make a token with `pensieve token USER --role ROLE`, then Authorize."
Zip = NewType("Zip", bytes)
Csv = NewType("Csv", str)
Html = NewType("Html", str)
DOWNLOADS: dict[object, str] = {
    Zip: "application/zip",
    Csv: "text/csv; charset=utf-8",
    Html: "text/html; charset=utf-8",
}


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    permission: str
    function: Callable[..., Any]

    def admit(self, secret: str) -> Token:
        token = authenticate(secret)
        if not token.user.has_perm(self.permission):
            raise PermissionDenied(f"This takes the role {least_role(self.permission)}; the token has {token.role}.")
        return token

    @property
    def signature(self) -> inspect.Signature:
        """Without the caller."""
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])


class Bearer(HttpBearer):
    """It checks the role too, so that a caller without it learns nothing from the checks on their input."""

    def __init__(self, call: Call, *, takes_files: bool) -> None:
        super().__init__()
        self.call, self.takes_files = call, takes_files

    def authenticate(self, request: HttpRequest, token: str) -> Token:
        admitted = self.call.admit(token)
        limits.admit(request, admitted.digest, takes_files=self.takes_files)
        return admitted


class Api(NinjaAPI):
    def get_openapi_schema(self, **where: Any) -> OpenAPISchema:
        return self._schema

    @cached_property
    def _schema(self) -> OpenAPISchema:
        """Made once, since anyone may ask for it."""
        schema = super().get_openapi_schema()
        error = errors.ErrorOut.model_json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
        schema["components"]["schemas"] |= {**error.pop("$defs"), "ErrorOut": error}
        return schema

    def on_exception(self, request: HttpRequest, exc: Any) -> HttpResponse:
        return errors.handle(request, exc)


api = Api(
    title="Pensieve",
    version="1",
    description=ABOUT,
    urls_namespace="api",
    parser=StrictParser(),
    docs=Swagger({"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
CALLS: dict[str, Call] = {}


def route[Function: Callable[..., Any]](
    line: str, permission: str, *, status: int = 200, takes_files: bool = False
) -> Callable[[Function], Function]:
    """`line` is as in `GET /runs`. The function returns a shape, one of `DOWNLOADS`, or nothing."""
    method, path = line.split()

    def add(function: Function) -> Function:
        call = CALLS[function.__name__] = Call(method, path, permission, function)
        returned = call.signature.return_annotation
        success = HTTPStatus.NO_CONTENT.value if returned is None else status
        api.api_operation(
            [method],
            path,
            auth=Bearer(call, takes_files=takes_files),
            response={success: None if returned in DOWNLOADS else returned},
            operation_id=function.__name__,
            summary=function.__name__.replace("_", " ").capitalize(),
            description=f"{inspect.getdoc(function) or ''}\n\nLeast role: {least_role(permission)}.".strip(),
            tags=[function.__module__.rpartition(".")[2].replace("_", " ")],
            openapi_extra={"responses": _failures() | _download(returned)},
        )(_view(call, success))
        return function

    return add


def _view(call: Call, status: int) -> Callable[..., HttpResponse]:
    def view(request: Any, **arguments: Any) -> HttpResponse:
        result = call.function(request.auth.user, **arguments)
        if isinstance(result, BaseModel):
            return HttpResponse(result.model_dump_json(), "application/json", status)
        if result is None:
            return HttpResponse(status=status)
        kind = DOWNLOADS[call.signature.return_annotation]
        return HttpResponse(result, kind, headers={"Content-Disposition": "attachment"})

    request = inspect.Parameter("request", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(view)["__signature__"] = inspect.Signature([request, *call.signature.parameters.values()])
    view.__name__ = call.function.__name__
    return view


def _download(returned: object) -> dict[int, Any]:
    file = {"schema": {"type": "string", "format": "binary"}}
    return {200: {"content": {DOWNLOADS[returned]: file}}} if returned in DOWNLOADS else {}


def _failures() -> dict[int, Any]:
    statuses = (401, 403, 404, 409, 413, 422, 429, 503)
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorOut"}}}
    return {status: {"description": errors.CODES[status], "content": content} for status in statuses}
