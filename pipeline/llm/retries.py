import logging
import random
import time
from collections.abc import Callable

from pipeline.llm.costs import Bill
from pipeline.llm.errors import ModelError, Outage, Transient
from pipeline.llm.limiter import Limiter
from pipeline.llm.messages import Usage

logger = logging.getLogger(__name__)

LONGEST_WAIT = 30
MOST_BILLED_FAILURES = 5


class Patience:
    """How long one call waits between its attempts, and when it gives up."""

    def __init__(self, first_wait: float, deadline: float) -> None:
        self._wait = first_wait
        self._deadline = deadline
        self._first_failed = 0.0
        self._failures: list[Transient] = []

    def wait_after(self, failure: Transient) -> float:
        # The clock starts here, so that neither the queue nor a long reply uses up the time for retries.
        self._first_failed = self._first_failed or time.monotonic()
        self._failures.append(failure)
        wait = max(self._wait * random.uniform(0.75, 1), failure.retry_after)
        self._wait = min(self._wait * 2, LONGEST_WAIT)
        if self._tried_enough(failure) or time.monotonic() + wait > self._first_failed + self._deadline:
            raise self._outage(failure) from None
        return wait

    def _tried_enough(self, failure: Transient) -> bool:
        billed = sum(earlier.usage != Usage() for earlier in self._failures)
        alike = sum(earlier.most_tries == failure.most_tries for earlier in self._failures)
        return billed >= MOST_BILLED_FAILURES or alike == failure.most_tries

    def _outage(self, failure: Transient) -> Outage:
        tries = len(self._failures)
        asked = f" It asks for a wait of {failure.retry_after:.0f} s." if failure.retry_after >= 1 else ""
        return Outage(f"{failure}{asked} Gave up after {tries} {'try' if tries == 1 else 'tries'}. {failure.advice}")


def with_retries[Result](attempt: Callable[[], Result], limiter: Limiter, patience: Patience, bill: Bill) -> Result:
    """What failed attempts cost goes on the bill, and on the error if the call fails for good."""
    try:
        return _until_answered(attempt, limiter, patience, bill)
    except ModelError as error:
        bill.add(error.usage)
        error.usage, error.cost_usd = bill.usage, bill.cost_usd
        raise


def _until_answered[Result](attempt: Callable[[], Result], limiter: Limiter, patience: Patience, bill: Bill) -> Result:
    while True:
        with limiter.slot():
            try:
                return attempt()
            except Transient as failure:
                bill.add(failure.usage)
                wait = patience.wait_after(failure)
                logger.info("%s Trying again in %.1f s.", failure, wait)
                if failure.rate_limited:
                    limiter.hold(wait)  # Before the slot is free, or the next call would run into the same limit.
        time.sleep(wait)
