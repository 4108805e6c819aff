"""What a service's failure means: whether to try again, and what a person should do about it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from pipeline.llm.errors import ModelError, TooLarge, Transient
from pipeline.llm.service import Service

# An error inside a 200 has no status of its own.
STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
TOO_LARGE = re.compile(
    r"prompt is too long|request_too_large|context_length_exceeded|exceed_context_size|maximum context length"
    r"|exceed\w* (the )?(available |model's )?context",
    re.IGNORECASE,
)
OUT_OF_MONEY = re.compile(r"spend[_ ]limit|insufficient_quota|credit balance|API usage limits", re.IGNORECASE)
SEARCH_OFF = re.compile(r"web[_ ]search.*(not enabled|disabled|turned off|not allowed)", re.IGNORECASE)
TRIES_BEFORE_FIRST_CONTACT = 3
CHECK_MODELS = "PENSIEVE_MODEL_FAST, PENSIEVE_MODEL_DEFAULT and PENSIEVE_MODEL_STRONG"


@dataclass(frozen=True)
class Complaint:
    status: int
    message: str
    codes: str

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f"{self.codes} {self.message}"))


def refusal(service: Service, model: str, status: int, body: object, headers: Mapping[str, str]) -> ModelError:
    complaint = _read(status, body)
    status = complaint.status
    said = f"{service.name} answered {status} ({service.quote(complaint.message) or 'no reason given'})."
    if status == 402 or complaint.mentions(OUT_OF_MONEY):
        return ModelError(f"{said} The account is at its spend limit or out of credit. Raise the limit or add credit.")
    if status == 429:
        advice = "Try again later, or lower PENSIEVE_MAX_CALLS."
        return Transient(said, advice=advice, rate_limited=True, retry_after=_retry_after(headers))
    if status == 413 or complaint.mentions(TOO_LARGE):
        return TooLarge(f"{said} The prompt is too large for {model}. Use fewer sources, or a larger context.")
    if (status in (408, 409) or status >= 500) and headers.get("x-should-retry") != "false":
        return Transient(said, retry_after=_retry_after(headers))
    return ModelError(f"{said} {_advice(service, model, complaint)}")


def no_answer(service: Service, cause: BaseException, *, ever_answered: bool) -> Transient:
    """A service that has never answered more likely has a wrong address than a bad minute."""
    return Transient(
        f"{service.name} did not answer in full ({service.quote(str(cause)) or type(cause).__name__}).",
        advice=f"Check the network and {service.url_variable}, and that the server is running.",
        most_tries=None if ever_answered else TRIES_BEFORE_FIRST_CONTACT,
    )


def unfinished(service: Service) -> Transient:
    return Transient(f"{service.name} stopped in the middle of a reply.")


def not_a_reply(service: Service) -> ModelError:
    return ModelError(f"{service.name} sent something that is not a model's reply. Check {service.url_variable}.")


def not_text() -> ModelError:
    return ModelError("The prompt holds bytes that are not text. Save the brief and the sources as UTF-8.")


def _advice(service: Service, model: str, complaint: Complaint) -> str:
    if complaint.mentions(SEARCH_OFF):
        return "Have an admin of the organisation turn on web search, or set PENSIEVE_SEARCH to another service."
    if complaint.status == 401:
        return f"Set {service.key_variable} to a valid key."
    if complaint.status == 403:
        return f"Check that the key in {service.key_variable} may use {model}."
    if complaint.status == 404:
        return f"The model {model} may be retired or misspelt. Check {CHECK_MODELS}, then {service.url_variable}."
    if complaint.status < 400 or complaint.status == 405:
        return f"Check {service.url_variable}."
    return f"If the fault lies with {model}, choose another in {CHECK_MODELS}."


def _read(status: int, body: object) -> Complaint:
    """Servers put the error at the top of the body or under `error`, as an object or as a string."""
    error = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error}
    kind, code = str(error.get("type")), error.get("code")
    if status == 200:
        status = code if isinstance(code, int) and 400 <= code < 600 else STATUS_OF_TYPE.get(kind, 500)
    message = error.get("message") or error.get("detail") or ""
    return Complaint(status, str(message), f"{kind} {code} {error.get('details')}")


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    return 0
