"""Drives one run in the terminal, with the driver that workers use."""

import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from uuid import UUID

import typer
from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction

from pensieve.cli.progress import Progress
from pensieve.cli.reports import conclude
from pensieve.cli.terminal import Exit, say
from pipeline.actions.controls import interrupt_run, resume_run
from pipeline.actions.options import can_resume
from pipeline.actions.permissions import operator
from pipeline.actions.runs import find_run
from pipeline.agents.services import Services
from pipeline.engine.driver import Driver
from pipeline.engine.leases import claim
from pipeline.errors import InvalidTransition
from pipeline.heap import collect_seldom
from pipeline.models import Run
from pipeline.threads import in_background

REFRESH_SECONDS = 0.15


def drive(action: Callable[[User], Run], *, as_json: bool) -> None:
    """Take an action that sets a run going, see the run to its next stop, and exit with the fitting status."""
    raise typer.Exit(conclude(driven(action), as_json=as_json))


def driven(action: Callable[[User], Run]) -> Run:
    collect_seldom()
    services = Services.from_settings()
    with transaction.atomic():  # Claimed before any worker can see it.
        run = action(operator())
        lease = claim(run.pk)
    if not run.offline and run.is_under_way:
        in_background(services.model.warm_up)
    with Progress(run) as progress, Driver(services) as driver:
        _see_through(run, lease, driver, progress)
    return find_run(run.pk)


def resume(run_id: int, *, budget_usd: float | None, offline: bool, as_json: bool) -> None:
    def resume_if_stopped(by: User) -> Run:
        run = find_run(run_id)
        if can_resume(run):
            return resume_run(run_id, by=by, budget_usd=budget_usd, offline=offline)
        if run.is_under_way and (offline or budget_usd is not None):
            raise InvalidTransition(f"Run {run_id} is still under way, so its budget and mode cannot change.")
        return run

    drive(resume_if_stopped, as_json=as_json)


def _see_through(run: Run, lease: UUID | None, driver: Driver, progress: Progress) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # A script's background job starts with SIGINT ignored.
        signal.signal(number, signal.default_int_handler)
    try:
        if not lease and run.is_under_way:
            say("Another process has this run. Following it, and taking over if that process has died.")
        while lease or Run.objects.under_way().filter(pk=run.pk).exists():
            if lease := lease or claim(run.pk):
                _watch(driver.start(run.pk, lease), progress)
                lease = None
            else:
                progress.refresh()
                time.sleep(REFRESH_SECONDS)
    except KeyboardInterrupt:
        if lease:
            interrupt_run(run.pk, lease, by=operator())
        say(f"Interrupted. Nothing finished is lost: pensieve resume {run.pk}")
        raise typer.Exit(Exit.INTERRUPTED) from None


def _watch(advancing: Future[None], progress: Progress) -> None:
    while not wait([advancing], REFRESH_SECONDS).done:
        try:
            progress.refresh()
        except OperationalError:  # The driver waits for the database, and has replies in hand.
            connection.close()
    advancing.result()
