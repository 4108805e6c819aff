"""What steers every run, and the log of all that was done."""

from datetime import datetime
from typing import Annotated

from django.contrib.auth.models import User
from ninja import Query

from pensieve.api.given import Given, Id, Name, one_of
from pensieve.api.paging import Page, Paging, paged
from pensieve.api.routes import route
from pensieve.api.runs import EventOut, Moment
from pensieve.shapes import RunOut, Shape, Username
from pipeline.actions import workspace
from pipeline.actions.schedule import start_daily_run_now
from pipeline.flows.configuration import Config
from pipeline.flows.program import ResearchProgram
from pipeline.models import Configuration, Event, Program


class DocumentIn(Given):
    text: str


class ProgramOut(Shape):
    text: str
    understood: ResearchProgram


class ConfigurationOut(Shape):
    text: str
    understood: Config


class VersionOut(Shape):
    id: int
    text: str
    author: Username
    created_at: datetime


class EventFilter(Paging):
    LOOKUPS = {"actor": "actor__username", "since": "created_at__gte"}

    kind: Annotated[str, one_of(Event.Kind.values)] | None = None
    run_id: Id | None = None
    actor: Name | None = None
    since: Moment | None = None


@route("GET /program", "pipeline.view_program")
def read_program(by: User) -> ProgramOut:
    """The research program: what this desk writes about, and the constraints on all that it writes."""
    program = Program.objects.last()
    return ProgramOut(text=program.text if program else "", understood=Program.read(program))


@route("PUT /program", "pipeline.add_program")
def save_program(by: User, body: DocumentIn) -> ProgramOut:
    """In the form of program.md."""
    workspace.save_program(body.text, "program.md", by=by)
    return read_program(by)


@route("GET /program/versions", "pipeline.view_program")
def list_program_versions(by: User, query: Query[Paging]) -> Page[VersionOut]:
    return paged(Program.objects.select_related("author").order_by("-pk"), query, VersionOut)


@route("POST /program/run-now", "pipeline.add_run", status=201)
def run_now(by: User) -> RunOut:
    """Start the daily flow, on the backlog's next topic or on one that the program suggests."""
    return RunOut.of(start_daily_run_now(by=by))


@route("GET /configuration", "pipeline.view_configuration")
def read_configuration(by: User) -> ConfigurationOut:
    return ConfigurationOut(text=Configuration.current_text(), understood=Configuration.current())


@route("PUT /configuration", "pipeline.add_configuration")
def save_configuration(by: User, body: DocumentIn) -> ConfigurationOut:
    """In the form of config.yaml."""
    workspace.save_configuration(body.text, "config.yaml", by=by)
    return read_configuration(by)


@route("GET /events", "pipeline.view_event")
def list_events(by: User, query: Query[EventFilter]) -> Page[EventOut]:
    """The audit trail, newest first."""
    return paged(Event.objects.select_related("actor").order_by("-pk"), query, EventOut)
