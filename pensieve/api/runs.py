"""Starting runs, and following them."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from django.contrib.auth.models import User
from ninja import Query
from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field

from pensieve.api.given import Given, Id, Name, one_of
from pensieve.api.paging import MAX_LIMIT, Page, Paging, found, paged
from pensieve.api.repeats import Key, once
from pensieve.api.routes import ANYONE, Zip, route
from pensieve.api.uploads import Sources, read_sources
from pensieve.shapes import Maybe, Message, RunOut, Shape, StageOut
from pipeline.actions import starting
from pipeline.actions.exporting import exported_zip
from pipeline.actions.flows import find_flow
from pipeline.actions.options import open_moves
from pipeline.actions.runs import find_run, visible_runs
from pipeline.errors import BadInput
from pipeline.flows.flow import PauseMode
from pipeline.models import Call, Run

Setting = bool | int | float | str
Seconds = Annotated[float, BeforeValidator(timedelta.total_seconds)]
Moment = Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]


class RunIn(Given):
    flow: Name = Field(description="The name of a flow, such as research-blog.", examples=["research-blog"])
    brief: str = Field(
        default="", description="With none, research-blog takes a topic from the backlog or the program."
    )
    preset: Name = ""
    parameters: dict[str, Setting | dict[str, Setting | dict[str, Setting]]] = {}
    pause_mode: PauseMode | None = None
    sources: Sources = []
    draft: str = Field(default="", description="A draft of your own, in Markdown.")
    recipe: Name = Field(default="", description="Its name, or the id of the run that left it.")
    offline: bool = Field(default=False, description="Use no model. The result is only a preview.")
    web: bool = Field(default=True, description="False keeps to the sources given.")
    budget_usd: float | None = None


class RunFilter(Paging):
    LOOKUPS = {
        "flow": "project__flow",
        "owner": "project__owner__username",
        "q": "project__title__icontains",
        "since": "project__created_at__gte",
    }

    status: Annotated[str, one_of(Run.Status.values)] | None = None
    flow: Name | None = None
    project_id: Id | None = None
    owner: Name | None = None
    q: Name | None = Field(default=None, description="Words in the title.")
    since: Moment | None = Field(default=None, description="Of projects made from then on.")

    def lookups(self) -> dict[str, Any]:
        """Apart, so that indexes answer both. To reach a row's columns, SQLite reads through its frozen flow."""
        of_project = super().lookups()
        own = {"status": of_project.pop("status")} if self.status else {}
        return own | ({"pk__in": Run.objects.filter(**of_project).values("pk")} if of_project else {})


class StageDetailOut(StageOut):
    agent: str
    cycle: int
    iterations: int
    halt_reason: Maybe
    live_text: str = Field(description="The text so far, while it is being written.")
    feedback: str
    started_at: datetime | None
    finished_at: datetime | None
    seconds: Seconds = Field(validation_alias="duration")
    tokens: int
    cost_usd: float = Field(description="Of the calls whose price is known.")


class CallOut(Shape):
    id: int
    stage_id: int
    kind: str
    task: str
    model: Maybe
    error: Message
    tokens: int
    cost_usd: float | None
    seconds: Seconds = Field(validation_alias="duration")
    created_at: datetime


class EventOut(Shape):
    id: int
    run_id: int | None
    kind: str
    actor: Maybe = Field(description="Null for the engine.")
    subject: Message
    reason: Message
    created_at: datetime


class Cursor(BaseModel):
    after: Id = Field(default=0, description="The `cursor` of the last reply.")
    limit: int = Field(default=200, ge=1, le=MAX_LIMIT)


class EventsOut(Shape):
    items: list[EventOut]
    count: int = Field(description="Of all events after the cursor that was given.")
    cursor: int
    under_way: bool = Field(description="Once false, no more events come until someone acts.")


class MovesOut(Shape):
    moves: list[str]


@route("POST /runs", "pipeline.add_run", status=201)
def start_run(by: User, body: RunIn, idempotency_key: Key = "") -> RunOut:
    """Make a project and start its run, which goes on in the background."""

    def commission() -> starting.Commission:
        if not (flow := find_flow(body.flow)).listed:
            raise BadInput(f"'{flow.name}' is a part of Pensieve, and no flow for a project. Choose a listed one.")
        return starting.Commission(**body.but(flow=flow, sources=read_sources(body.sources, by)))

    return RunOut.of(once(by, idempotency_key, body, Run, commission, lambda made: starting.start_run(made, by=by)))


@route("GET /runs", ANYONE)
def list_runs(by: User, query: Query[RunFilter]) -> Page[RunOut]:
    """Newest first. A researcher sees the runs of their own topics."""
    return paged(visible_runs(by).select_related("project"), query, RunOut)


@route("GET /runs/{run_id}", ANYONE)
def get_run(by: User, run_id: Id) -> RunOut:
    """Its status and stages, its draft so far as `deliverable`, and its post once there is one."""
    return RunOut.of(found(visible_runs(by).select_related("project"), run_id))


@route("GET /runs/{run_id}/events", "pipeline.view_event")
def follow_run(by: User, run_id: Id, query: Query[Cursor]) -> EventsOut:
    """What has happened since the cursor, oldest first."""
    run = find_run(run_id)  # Read first, so that a run seen at rest has all its events below.
    later = run.events.filter(pk__gt=query.after).select_related("actor")
    events, count = EventOut.many(list(later[: query.limit])), later.count()
    cursor = events[-1].id if events else query.after
    return EventsOut(items=events, count=count, cursor=cursor, under_way=run.is_under_way or count > len(events))


@route("GET /runs/{run_id}/moves", ANYONE)
def list_moves(by: User, run_id: Id) -> MovesOut:
    """What this token can do with the run as it stands. Each is a `POST` to `/runs/{run_id}/MOVE`."""
    return MovesOut(moves=open_moves(found(visible_runs(by), run_id), by))


@route("GET /runs/{run_id}/stages", "pipeline.view_stage")
def list_stages(by: User, run_id: Id, query: Query[Paging]) -> Page[StageDetailOut]:
    return paged(find_run(run_id).stages.defer("inputs"), query, StageDetailOut)


@route("GET /runs/{run_id}/calls", "pipeline.view_stage")
def list_calls(by: User, run_id: Id, query: Query[Paging]) -> Page[CallOut]:
    """Model calls, searches and fetches. Their prompts are left out, since they may hold someone's own memory."""
    return paged(Call.objects.filter(stage__run=find_run(run_id)).defer("request", "reply"), query, CallOut)


@route("GET /runs/{run_id}/export", "pipeline.view_run")
def export_run(by: User, run_id: Id) -> Zip:
    """The project's artifacts and its status.json, as a ZIP file."""
    return Zip(exported_zip(find_run(run_id)))
