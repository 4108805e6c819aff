"""One function for each check. None contacts a service that is not configured, and none publishes or sends."""

import os
import shlex
import shutil
import socket
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.mail import mailers
from django.db import connection
from django.db.models import Q
from django.db.models.functions import Now

from pensieve.doctor.examination import Caution
from pensieve.workspace import open_workspace
from pipeline.actions.search import TRIAL_QUERY, services_in_use, trial_hits
from pipeline.agents.services import Services
from pipeline.engine.announcements import editors_to_mail
from pipeline.errors import PensieveError
from pipeline.llm.client import ModelClient
from pipeline.models import Run
from pipeline.models.webhooks import Delivery
from pipeline.models.workers import Worker
from pipeline.tasks.couriers import mail_trouble
from publishing import index, programs
from publishing.site import Site

GIT_SECONDS = 30


def database() -> str:
    kind, place = connection.display_name, connection.settings_dict["NAME"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM sqlite_master" if connection.vendor == "sqlite" else "SELECT 1")
    return f"{kind} {'.'.join(map(str, connection.get_database_version()))} answers: {place}."


def migrations() -> str:
    open_workspace()
    return "The schema is up to date."


def worker() -> str:
    if names := list(Worker.objects.alive().values_list("name", flat=True)):
        return f"Running: {', '.join(names)}."
    advice = "Start one with `pensieve serve` or `pensieve worker`."
    runs, queued = Run.objects.claimable().count(), Delivery.objects.due().count()
    if runs or queued:
        raise PensieveError(f"No worker is running, and work waits (runs: {runs}; deliveries: {queued}). {advice}")
    raise Caution(f"No worker is running. `pensieve write` needs none; the desk and the API do. {advice}")


def own_worker() -> str:
    """For a container's health check, which another machine's worker must not pass."""
    if not Worker.objects.alive().filter(name__startswith=f"{socket.gethostname()}:").exists():
        raise PensieveError("No worker is running on this machine. Start one with `pensieve worker`.")
    return "A worker is running on this machine."


def model() -> str:
    if not settings.MODELS.configured:
        raise Caution("None is set up, so runs are offline previews. Set ANTHROPIC_API_KEY or OPENAI_BASE_URL.")
    client, names = _impatient_client(), list(dict.fromkeys(settings.MODELS.models().values()))
    for name in names:
        client.ping(name)
    return f"Answered: {', '.join(names)}."


def search() -> str:
    Services.from_settings()  # It refuses what a run would.
    hits = trial_hits(settings.SEARCH, services_in_use())
    if not hits:
        raise Caution("None is set up, so research has only the sources that you give. Set PENSIEVE_SEARCH.")
    if empty := [name for name, count in hits.items() if not count]:
        raise Caution(f"{', '.join(empty)} answered, but found nothing for “{TRIAL_QUERY}”. Try it by hand.")
    return f"Answered: {', '.join(hits)}."


def site() -> str:
    live: Site = settings.SITE
    for folder in (live.posts_folder, live.index_file.parent):
        nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise PensieveError(f"{nearest} is not a folder that may be written. Mend it, or set PENSIEVE_SITE_DIR.")
    posts = len(index.read(live.index_file))
    if live.deploy_git:
        _require_a_remote(live.root)
    for program in shlex.split(live.deploy_command)[:1]:
        if not shutil.which(live.root / program if "/" in program else program):
            raise PensieveError(
                "The program that PENSIEVE_DEPLOY_COMMAND names was not found. Install it, or mend the name."
            )
    return f"{live.root} can be written. Entries in its index: {posts}."


def mail() -> str:
    if not settings.MAIL_EDITORS:
        raise Caution("Editors get no e-mail. To turn it on, set PENSIEVE_MAIL_URL.")
    try:
        with mailers.default:
            pass
    except OSError as error:
        raise PensieveError(f"{mail_trouble(error)}. Check PENSIEVE_MAIL_URL.") from None
    if not (editors := editors_to_mail().count()):
        raise Caution("The mail server answers, but no editor has an e-mail address. Add them to their accounts.")
    return f"The mail server answers. Editors with an address: {editors}."


def deliveries() -> str:
    troubled = Q(status=Delivery.Status.FAILED) | Q(status=Delivery.Status.PENDING, tries__gt=1)
    if count := Delivery.objects.filter(troubled, due_at__gte=Now() - timedelta(days=7)).count():
        raise Caution(f"Webhooks and e-mails that keep failing: {count}. The desk has the reasons, under Deliveries.")
    return "No webhook or e-mail keeps failing."


def _impatient_client() -> ModelClient:
    return ModelClient(replace(settings.MODELS, retry_deadline=2))


def _require_a_remote(folder: Path) -> None:
    listing = programs.run(
        ["git", "ls-remote", "--heads"], folder, seconds=GIT_SECONDS, env={"GIT_TERMINAL_PROMPT": "0"}
    )
    if listing.status:
        raise PensieveError(
            f"PENSIEVE_DEPLOY_GIT is on, but git reaches no remote from {folder}. Make it a clone that may push. "
            f"git said: {' '.join(listing.complaint.split())}"
        )
