"""Advances runs, each on a thread of its own. A worker and the command line use the same driver."""

import logging
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Self
from uuid import UUID

from django.conf import settings
from django.db import Error, connection, transaction

from memory.prepared import prepared
from pipeline import logs
from pipeline.agents.services import Services
from pipeline.engine import leases
from pipeline.engine.results import save_failure, save_outcome
from pipeline.engine.scheduling import start_ready_stages
from pipeline.engine.suspects import SUSPECT_AT, admitted
from pipeline.errors import PensieveError
from pipeline.models import Run
from pipeline.models.connections import RETRY_SECONDS, in_transaction, is_outage
from pipeline.models.runs import RunQuerySet
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.kinds import perform
from pipeline.threads import in_background
from publishing.errors import PublishingError

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
MAX_RUNS = 500
CLAIMS_PER_POLL = 25  # Leaves some of a burst to other workers.

Result = tuple[Outcome | Exception, timedelta]


class Driver:
    """A context manager. While it is open, a heartbeat renews the lease of every run that it advances."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._leases: set[UUID] = set()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._heartbeat = in_background(self._beat)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._closed.set()
        self._heartbeat.result()

    def start(self, run_id: int, lease: UUID) -> Future[None]:
        """Advance a claimed run until it ends or waits."""
        self._leases.add(lease)
        advancing = in_background(partial(self._advance, run_id, lease))
        advancing.add_done_callback(lambda _: self._leases.discard(lease))
        return advancing

    def drive_all(self) -> None:
        """Returns when no run is under way anywhere, since one that another driver holds may yet be dropped."""
        while self._leases or any_run_under_way():
            for run_id, lease in _claim(min(CLAIMS_PER_POLL, MAX_RUNS - len(self._leases)), self._leases.copy()):
                self.start(run_id, lease).add_done_callback(partial(_log_loss, run_id))
            time.sleep(POLL_SECONDS)

    def _advance(self, run_id: int, lease: UUID) -> None:
        logs.run_id.set(run_id)
        in_flight: dict[Future[Result], Assignment] = {}
        results: list[tuple[Assignment, Result]] = []
        while True:
            busy = [assignment.stage.pk for assignment in in_flight.values()]
            started = _save_and_go_on(run_id, lease, results, busy, self._services)
            if started is None or not (started or in_flight):
                return
            results.clear()  # Or each run would hold its last stage's texts all through the next.
            try:
                results = _next_results(started, in_flight)
            except leases.LeaseLost:
                return

    def _beat(self) -> None:
        """On a connection of its own, so that a queue for the shared ones cannot cost a lease."""
        has_failed = False
        while not self._closed.wait(RETRY_SECONDS if has_failed else settings.LEASE_SECONDS / 5):
            try:
                leases.renew(self._leases.copy())
                has_failed = False
            except Error as error:
                if not has_failed:
                    logger.error("Could not renew leases: %s", error)
                has_failed = True
                connection.close()
        connection.close()


@in_transaction
def any_run_under_way() -> bool:
    return Run.objects.under_way().exists()


@in_transaction
def _claim(limit: int, own: set[UUID]) -> list[tuple[int, UUID]]:
    return [(run_id, lease) for run_id in _claimable(limit, own) if (lease := leases.claim(run_id))]


@in_transaction
def _claimable(limit: int, own: set[UUID]) -> list[int]:
    """A lease of this driver's own that ended during an outage is still good, until another takes it."""
    found = _free(limit=limit) if limit else []
    waiting = [(run.pk, run.crashes + bool(run.lease)) for run in found if run.lease not in own]
    if all(crashes < SUSPECT_AT for _, crashes in waiting):
        return admitted(waiting, [])
    held = Run.objects.filter(lease__in=own, crashes__gte=SUSPECT_AT)
    return admitted(waiting, list(held.values_list("crashes", flat=True)))


@prepared
def _free(*, limit: int) -> RunQuerySet:
    return leases.unlocked(Run.objects.claimable()).order_by("crashes", "pk").only("lease", "crashes")[:limit]


def _next_results(
    started: list[Assignment], in_flight: dict[Future[Result], Assignment]
) -> list[tuple[Assignment, Result]]:
    """A stage with none beside it works on the run's own thread."""
    if len(started) == 1 and not in_flight:
        return [(started[0], _attempt(started[0]))]
    in_flight |= {in_background(partial(_attempt, assignment)): assignment for assignment in started}
    finished = wait(in_flight, return_when=FIRST_COMPLETED).done
    return [(in_flight.pop(future), future.result()) for future in list(in_flight) if future in finished]


def _attempt(assignment: Assignment) -> Result:
    started = time.monotonic()
    result: Outcome | Exception
    try:
        result = perform(assignment)
    except (PensieveError, PublishingError) as error:
        result = error
    except Exception as error:
        result = _own_fault(assignment, error)
    return result, timedelta(seconds=time.monotonic() - started)


@in_transaction
def _save_and_go_on(
    run_id: int, lease: UUID, results: list[tuple[Assignment, Result]], busy: list[int], services: Services
) -> list[Assignment] | None:
    with suppress(leases.LeaseLost):  # Caught here, since a result that ended the run must still be committed.
        run = leases.held_run(run_id, lease)
        for assignment, result in results:
            _save(run, assignment, *result)
            if run.lease != lease:
                return None
        return start_ready_stages(run, lease, busy, services)
    return None


def _save(run: Run, assignment: Assignment, result: Outcome | Exception, took: timedelta) -> None:
    if not isinstance(result, Outcome):
        save_failure(run, assignment, result, took)
        return
    try:
        with transaction.atomic():
            save_outcome(run, assignment, result, took)
    except Exception as error:  # It would fail in the same way for every driver that came after.
        fault = _own_fault(assignment, error)
        run.refresh_from_db()
        save_failure(run, assignment, fault, took)


def _own_fault(assignment: Assignment, error: Exception) -> PensieveError:
    if isinstance(error, leases.LeaseLost) or is_outage(error):
        raise error  # Nothing can be saved now. The run goes to whoever claims it next.
    logger.error("Run %s failed in %s", assignment.stage.run_id, assignment.step.name, exc_info=error)
    return PensieveError(f"Pensieve met a fault of its own ({type(error).__name__}). See {settings.LOG_FILE}.")


def _log_loss(run_id: int, advancing: Future[None]) -> None:
    if error := advancing.exception():
        logger.error("Dropped run %s; it is taken up again when its lease ends", run_id, exc_info=error)
