from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager

from pydantic import ValidationError

from pipeline.llm import failures
from pipeline.llm.claude_format import Message, read_reply, request_body
from pipeline.llm.claude_stream import Assembly
from pipeline.llm.errors import ModelError
from pipeline.llm.messages import Json, OnText, Reply, Request, storable_json
from pipeline.llm.sdk import Anthropic, APIConnectionError, APIStatusError, DefaultHttpxClient, Stream
from pipeline.llm.service import Service

PATH = "/v1/messages"


class Claude:
    """Makes single attempts, streamed if there is a listener. Replies stay JSON, as they must be sent back."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._ever_answered = False
        self._api = Anthropic(
            api_key=service.key,
            base_url=service.url,
            default_headers={"Authorization": f"Bearer {service.key}"},  # Or ANTHROPIC_CUSTOM_HEADERS could win.
            max_retries=0,
            http_client=DefaultHttpxClient(trust_env=not service.is_local),
        )

    def complete(self, request: Request, on_text: OnText | None = None) -> Reply:
        body = request_body(request)
        return read_reply(self._stream(body, on_text) if on_text else self.post(body), request, body)

    def post(self, body: Json) -> Message:
        with self._explained(body):
            answer = self._api.post(PATH, body=body, cast_to=object)
        self._ever_answered = True
        try:
            return Message.model_validate(storable_json(answer))
        except ValidationError:
            raise failures.not_a_reply(self._service) from None

    def _stream(self, body: Json, on_text: OnText) -> Message:
        assembly = Assembly()
        try:
            with closing(self._events(body)) as events:
                for event in events:
                    assembly.add(event)
                    on_text(assembly.text)
            if (message := assembly.message()).stop_reason is None:
                raise failures.unfinished(self._service)
        except ModelError as error:
            if assembly.begun:
                error.usage = assembly.message().billed(body)
            raise
        return message

    def _events(self, body: Json) -> Generator[Json]:
        streamed = body | {"stream": True}
        with (
            self._explained(body),
            self._api.post(PATH, body=streamed, cast_to=object, stream=True, stream_cls=Stream[object]) as stream,
        ):
            self._ever_answered = True
            if "text/event-stream" not in stream.response.headers.get("content-type", ""):
                raise failures.not_a_reply(self._service)
            for event in stream:
                yield storable_json(event)

    @contextmanager
    def _explained(self, body: Json) -> Iterator[None]:
        """The SDK's errors are not chained to ours, since they may quote the key."""
        try:
            yield
        except APIStatusError as error:
            self._ever_answered = True
            headers = error.response.headers
            raise failures.refusal(self._service, body["model"], error.status_code, error.body, headers) from None
        except APIConnectionError as error:
            cause = error.__cause__ or error
            raise failures.no_answer(self._service, cause, ever_answered=self._ever_answered) from None
        except UnicodeEncodeError:
            raise failures.not_text() from None
        except ValueError:
            raise failures.unfinished(self._service) from None  # JSON that breaks off.
