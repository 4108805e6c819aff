"""The one way to a model. Providers are imported on first use, since the SDK is slow to load."""

import gc
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from pipeline.errors import BadInput
from pipeline.llm.costs import Bill, price
from pipeline.llm.limiter import Limiter
from pipeline.llm.messages import OnText, Provider, Reply, Request, Usage, UserTurn, WebSearch
from pipeline.llm.prefixes import SharedPrefixes
from pipeline.llm.progress import Progress
from pipeline.llm.retries import Patience, with_retries
from pipeline.llm.service import Service
from pipeline.llm.settings import CLAUDE, ModelSettings
lazy from pipeline.llm.chat import Chat
lazy from pipeline.llm.claude import Claude
lazy from pipeline.llm.claude_search import search

__all__ = ["ModelClient", "ModelSettings"]


MOST_TOKENS_UNSTREAMED = 16_000
MOST_STREAMS = 16


class ModelClient:
    """Thread-safe. Make one for each process, so that its calls share a limit and back off together."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._limiter = Limiter(settings.max_calls)
        self._prefixes = SharedPrefixes()
        self._streams = threading.Semaphore(MOST_STREAMS)
        self._loading = threading.Lock()
        self._claude: Claude | None = None
        self._chat: Chat | None = None

    def send(self, request: Request, on_text: OnText | None = None) -> Reply:
        """`on_text` is given the whole answer so far, which starts over if an attempt breaks."""
        service = self.settings.service(request.model)
        provider = self._provider(request.model)
        bill, progress = Bill(request.model, service.url), Progress(on_text)
        with self._prefixes.turn(request) as begun, self._watched(on_text) as is_watched:
            # Only a stream shows the moment at which calls waiting on this one's prefix may go.
            streamed = bool(is_watched or begun) or request.max_tokens > MOST_TOKENS_UNSTREAMED
            reply = self._retried(lambda: _attempt(provider, request, progress, begun, streamed=streamed), bill)
        bill.add(reply.usage)
        progress.show(reply.text)
        return reply.model_copy(update={"usage": bill.usage, "cost_usd": bill.cost_usd})

    def search_web(self, query: str, *, model: str, limit: int, blocked_domains: Sequence[str] = ()) -> WebSearch:
        """No hits means that the search ran and found nothing. Haiku searches for a model that is not Claude."""
        name = model.removeprefix("anthropic:") if model.startswith("anthropic:") else CLAUDE["fast"]
        service = self.settings.service(f"anthropic:{name}")
        claude, bill = self._load_claude(service), Bill(f"anthropic:{name}", service.url)
        hits = self._retried(lambda: search(claude, name, query, blocked_domains, bill), bill)
        return WebSearch(hits=tuple(hits[:limit]), usage=bill.usage, cost_usd=bill.cost_usd)

    def ping(self, model: str) -> None:
        """The smallest call that proves a model answers."""
        self.send(Request(model=model, system="Answer in one word.", turns=(UserTurn(text="Ready?"),), max_tokens=16))

    def warm_up(self) -> None:
        """Do the slow imports now. A faulty set-up is left for the first call to report."""
        with suppress(BadInput):
            for model in self.settings.models().values():
                self._provider(model)
                price(model, self.settings.service(model).url, Usage())
        gc.freeze()  # Or every full collection would walk through the SDK and the prices again.

    @contextmanager
    def _watched(self, on_text: OnText | None) -> Iterator[bool]:
        """A stream costs CPU for every few words, so beyond a number that people could follow, replies come whole."""
        is_watched = on_text is not None and self._streams.acquire(blocking=False)
        try:
            yield is_watched
        finally:
            if is_watched:
                self._streams.release()

    def _retried[Result](self, attempt: Callable[[], Result], bill: Bill) -> Result:
        patience = Patience(self.settings.first_retry_wait, self.settings.retry_deadline)
        return with_retries(attempt, self._limiter, patience, bill)

    def _provider(self, model: str) -> Provider:
        service = self.settings.service(model)
        return self._load_claude(service) if model.startswith("anthropic:") else self._load_chat(service)

    def _load_claude(self, service: Service) -> Claude:
        with self._loading:
            self._claude = self._claude or Claude(service)
            return self._claude

    def _load_chat(self, service: Service) -> Chat:
        with self._loading:
            self._chat = self._chat or Chat(service)
            return self._chat


def _attempt(
    provider: Provider, request: Request, progress: Progress, begun: threading.Event | None, *, streamed: bool
) -> Reply:
    def listen(text: str) -> None:
        if begun:
            begun.set()
        progress.grew(text)

    progress.start_over()
    return provider.complete(request, listen if streamed else None)
