from pipeline.errors import PensieveError
from pipeline.llm.messages import Usage


class ModelError(PensieveError):
    """A call that gave no usable reply. `usage` and `cost_usd` are what its attempts were billed all the same."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.usage = Usage()
        self.cost_usd: float | None = 0.0


class TooLarge(ModelError):
    """The prompt does not fit the model. Sending it again cannot help."""


class Outage(ModelError):
    """A fault that might have passed, and did not in time."""


class UnusableReply(ModelError):
    """The model answered, but with nothing that may be used. `text` is what it last wrote."""

    def __init__(self, message: str, text: str = "") -> None:
        super().__init__(message)
        self.text = text


class Transient(ModelError):
    """One attempt's failure, which another attempt may not meet. It goes no further than the retry loop."""

    def __init__(
        self,
        message: str,
        *,
        advice: str = "Try again later.",
        rate_limited: bool = False,
        retry_after: float = 0,
        most_tries: int | None = None,
    ) -> None:
        super().__init__(message)
        self.advice = advice
        self.rate_limited = rate_limited
        self.retry_after = retry_after
        self.most_tries = most_tries
