from dataclasses import dataclass, field

from pipeline.errors import BadInput
from pipeline.llm.service import Service

CLAUDE = {"fast": "claude-haiku-5-5", "default": "claude-sonnet-5-6", "strong": "claude-opus-5-6"}
ALIASES = {"haiku": "fast", "sonnet": "default", "opus": "strong"}


@dataclass(frozen=True)
class ModelSettings:
    anthropic_api_key: str = field(default="", repr=False)
    anthropic_base_url: str = ""
    openai_api_key: str = field(default="", repr=False)
    openai_base_url: str = ""
    fast: str = ""
    default: str = ""
    strong: str = ""
    max_calls: int = 8
    retry_deadline: float = 180  # Seconds from a call's first failure.
    first_retry_wait: float = 1

    @property
    def configured(self) -> bool:
        """True of half a set-up too, so that it is reported and does not pass for a wish to work offline."""
        return bool(self.anthropic_api_key or self._has_openai or any(self._given.values()))

    def models(self) -> dict[str, str]:
        """Each tier's `provider:model`."""
        named = {tier: _parse(tier, name) for tier, name in self._given.items() if name and name not in ALIASES}
        served_by = {tier: ALIASES.get(self._given[tier], tier) for tier in CLAUDE}
        models = {tier: named.get(other) or self._unnamed(other, named) for tier, other in served_by.items()}
        for model in models.values():
            self.service(model)
        return models

    def service(self, model: str) -> Service:
        """Where calls to a `provider:model` go."""
        provider = model.partition(":")[0]
        if provider == "anthropic":
            if not self.anthropic_api_key:
                raise BadInput(f"{model} needs a key. Set ANTHROPIC_API_KEY.")
            return Service("ANTHROPIC", self.anthropic_base_url or "https://api.anthropic.com", self.anthropic_api_key)
        if provider == "openai":
            if not self._has_openai:
                raise BadInput(f"{model} needs a server. Set OPENAI_BASE_URL, or OPENAI_API_KEY for OpenAI itself.")
            return Service("OPENAI", self.openai_base_url or "https://api.openai.com/v1", self.openai_api_key)
        raise BadInput(f"{model!r} names no provider. Write anthropic:MODEL or openai:MODEL.")

    @property
    def _has_openai(self) -> bool:
        return bool(self.openai_base_url or self.openai_api_key)

    @property
    def _given(self) -> dict[str, str]:
        """In the order in which one tier stands in for the others."""
        return {"default": self.default, "strong": self.strong, "fast": self.fast}

    def _unnamed(self, tier: str, named: dict[str, str]) -> str:
        if self.anthropic_api_key or not (self._has_openai or named):
            return f"anthropic:{CLAUDE[tier]}"
        if not named:
            raise BadInput(
                "An OpenAI-compatible server is set, but no model. "
                "Set PENSIEVE_MODEL_DEFAULT to one that it serves, such as openai:llama3.2:3b."
            )
        return next(iter(named.values()))


def _parse(tier: str, model: str) -> str:
    provider, _, name = model.partition(":")
    if provider not in ("anthropic", "openai") or not name:
        raise BadInput(
            f"PENSIEVE_MODEL_{tier.upper()} is {model!r}. Write anthropic:MODEL, openai:MODEL, haiku, sonnet or opus."
        )
    return f"anthropic:{CLAUDE[ALIASES[name]]}" if provider == "anthropic" and name in ALIASES else model
