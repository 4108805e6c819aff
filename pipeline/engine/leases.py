"""A run belongs to one driver at a time, for a few seconds unless renewed. The clock is the database's."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from memory.prepared import prepared
from pipeline.models import Event, Project, Run
from pipeline.models.connections import in_transaction
from pipeline.models.runs import RunQuerySet

GRACE_SECONDS = 5


class LeaseLost(Exception):
    """Another driver has the run, or a person ended it. Nothing more may be saved."""


@in_transaction
def claim(run_id: int) -> UUID | None:
    # Several drivers may try at once; only one finds the lease free.
    lease = uuid4()
    free = Run.objects.claimable().filter(pk=run_id)
    taken = {"lease": lease, "lease_ends": _end(), "status": Run.Status.RUNNING}
    if free.filter(lease=None).update(**taken):
        return lease
    dropped = free.filter(pk__in=unlocked(free).values("pk"))
    if not _database_just_started() and dropped.update(**taken, crashes=F("crashes") + 1):
        Event.objects.create(run_id=run_id, kind=Event.Kind.RECOVERED, reason="Its driver stopped answering.")
        return lease
    return None


@transaction.atomic
def renew(leases: Collection[UUID]) -> None:
    held = unlocked(Run.objects.under_way().filter(lease__in=leases))
    Run.objects.filter(pk__in=held.values("pk")).update(lease_ends=_end())


def held_run(run_id: int, lease: UUID) -> Run:
    """The run, locked until the transaction ends, so that the lease cannot change hands before a save."""
    confirm(run_id, lease)  # A driver that has lost the run must not wait for its successor's lock, nor take it.
    for run in _locked(run_id):
        if run.lease == lease:
            [run.project] = _project(run.project_id)
            return run
    raise LeaseLost


@in_transaction
def confirm(run_id: int, lease: UUID) -> None:
    if lease not in (run.lease for run in _lease_of(run_id)):
        raise LeaseLost


@prepared
def _lease_of(run_id: int) -> RunQuerySet:
    return Run.objects.filter(pk=run_id).only("lease")


@prepared
def _locked(run_id: int) -> RunQuerySet:
    return Run.objects.select_for_update(no_key=True).filter(pk=run_id)


@prepared
def _project(project_id: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project_id)


def unlocked(runs: RunQuerySet) -> RunQuerySet:
    """So that one run, locked by a process that has frozen, holds up no other."""
    return runs.select_for_update(no_key=True, skip_locked=True)


def _database_just_started() -> bool:
    """Leases end while it is down, though their drivers live and have replies in hand."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT now() - pg_postmaster_start_time() < make_interval(secs => %s)", [GRACE_SECONDS])
        return bool(cursor.fetchone()[0])


def _end() -> object:
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
