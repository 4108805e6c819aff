from collections.abc import Generator, Iterator
from contextlib import closing, suppress

import httpx2
from pydantic import ValidationError

from pipeline.llm import failures
from pipeline.llm.chat_reply import Chunk, Completion
from pipeline.llm.chat_request import request_body
from pipeline.llm.errors import ModelError
from pipeline.llm.messages import Json, OnText, Reply, Request, storable_json
from pipeline.llm.service import Service

STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
LONGEST_SILENCE = 600  # Seconds. A local model may read a long prompt for minutes.


class Chat:
    """Makes single attempts at an OpenAI-compatible server, streamed if there is a listener."""

    def __init__(self, service: Service) -> None:
        url = httpx2.URL(service.url)
        self._service = service
        self._ever_answered = False
        self._url = url.copy_with(path=f"{url.path.rstrip('/') or '/v1'}/chat/completions")
        # OpenAI's reasoning models refuse the older name, and some other servers ignore the newer.
        self._limit_field = "max_completion_tokens" if url.host == "api.openai.com" else "max_tokens"
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {service.key}"} if service.key else {},
            timeout=httpx2.Timeout(LONGEST_SILENCE, connect=5),
            limits=httpx2.Limits(max_connections=None),
            trust_env=not service.is_local,
        )

    def complete(self, request: Request, on_text: OnText | None = None) -> Reply:
        body = request_body(request, limit_field=self._limit_field)
        completion = Completion()
        try:
            with closing(self._chunks(body | STREAMED if on_text else body)) as chunks:
                for chunk in chunks:
                    completion.add(chunk)
                    if on_text:
                        on_text(completion.text)
            if on_text and not completion.finish_reason:
                raise failures.unfinished(self._service)
        except ModelError as error:
            if completion.begun:
                error.usage = completion.billed(body)
            raise
        return Reply.model_validate(storable_json(completion.reply(body).model_dump()))

    def _chunks(self, body: Json) -> Generator[Chunk]:
        try:
            with self._http.stream("POST", self._url, json=body) as response:
                self._ever_answered = True
                if not response.is_success:
                    raise self._refusal(body, response, _error_body(response))
                for chunk in self._read(response):
                    if chunk.error:
                        raise self._refusal(body, response, {"error": chunk.error})
                    yield chunk
        except httpx2.RequestError as error:
            raise failures.no_answer(self._service, error, ever_answered=self._ever_answered) from None
        except UnicodeEncodeError:
            raise failures.not_text() from None

    def _read(self, response: httpx2.Response) -> Iterator[Chunk]:
        if "text/event-stream" not in response.headers.get("content-type", ""):
            yield self._whole(response)
            return
        try:
            for event in httpx2.EventSource(response):
                if event.data.strip() not in ("", "[DONE]"):
                    yield Chunk.model_validate_json(event.data)
        except ValidationError:
            raise failures.unfinished(self._service) from None

    def _whole(self, response: httpx2.Response) -> Chunk:
        with suppress(ValidationError):
            chunk = Chunk.model_validate_json(response.read())
            if chunk.choices or chunk.error:
                return chunk
        raise failures.not_a_reply(self._service)

    def _refusal(self, body: Json, response: httpx2.Response, error: object) -> ModelError:
        return failures.refusal(self._service, body["model"], response.status_code, error, response.headers)


def _error_body(response: httpx2.Response) -> object:
    response.read()
    with suppress(ValueError):
        return response.json()
    return response.text
