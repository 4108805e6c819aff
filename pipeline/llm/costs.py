import json

lazy import genai_prices

from pipeline.llm.messages import Usage


class Bill:
    """One call's attempts. Each is priced alone, since a rate can depend on the size of its prompt."""

    def __init__(self, model: str, url: str) -> None:
        self._model = model
        self._url = url
        self.usage = Usage()
        self.cost_usd: float | None = 0.0

    def add(self, usage: Usage) -> None:
        if usage != Usage():
            cost = price(self._model, self._url, usage)
            self.usage += usage
            self.cost_usd = None if cost is None or self.cost_usd is None else self.cost_usd + cost


def price(model: str, url: str, usage: Usage) -> float | None:
    provider, _, name = model.partition(":")
    counts = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        output_tokens=usage.output_tokens,
        web_searches=usage.web_searches or None,
    )
    try:
        if provider == "anthropic":
            return float(genai_prices.calc_price(counts, name, provider_id=provider).total_price)
        # Anyone may serve a model of this name, so only the address says what it costs.
        return float(genai_prices.calc_price(counts, name, provider_api_url=url).total_price)
    except LookupError:
        return None


def estimate_tokens(content: object) -> int:
    """About four bytes to a token. Counting bytes allows for scripts in which one character is a token."""
    return len(json.dumps(content, ensure_ascii=False).encode(errors="replace")) // 4 + 1


def filled_in(reported: Usage, sent: object, received: object) -> Usage:
    """What the service did not count is estimated, never taken to be free."""
    missing = {}
    if not reported.prompt_tokens:
        missing["input_tokens"] = estimate_tokens(sent)
    if not reported.output_tokens and received:
        missing["output_tokens"] = estimate_tokens(received)
    return reported.model_copy(update={**missing, "estimated": True}) if missing else reported
