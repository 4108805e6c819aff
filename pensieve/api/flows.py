"""The flows that a run can take, and the recipes that runs have left."""

from typing import Annotated

from django.contrib.auth.models import User
from ninja import Query
from pydantic import AliasPath, BeforeValidator, Field

from pensieve.api.given import Given, Name
from pensieve.api.paging import Page, Paging, listed
from pensieve.api.routes import route
from pensieve.shapes import Shape
from pipeline.actions import flows
from pipeline.actions.recipes import recipes
from pipeline.errors import BadInput, NotFound
from pipeline.flows.flow import Flow, Parameter, Preset
from pipeline.models import StoredFlow

VIEW = "pipeline.view_storedflow"


class StepOut(Shape):
    name: str
    kind: str
    agent: str
    enabled: bool
    writes: str


class FlowOut(Shape):
    name: str
    description: str
    needs_brief: bool
    takes_draft: Annotated[bool, BeforeValidator(bool)] = Field(validation_alias="own_draft")
    delivers: list[str] = Field(validation_alias=AliasPath("deliverable", "names"))
    steps: list[StepOut]
    parameters: dict[str, Parameter]
    presets: dict[str, Preset]
    notices: list[str]


class FlowFilesOut(Shape):
    files: dict[str, str]
    version: str | None = Field(description="Null for a built-in flow.")


class FlowIn(Given):
    files: dict[str, str] = Field(description="By name: one .at or .yaml file, and the prompts and schemas it names.")
    replaces: Name = Field(default="", description="The version that you read. Leave it out for a new flow.")


class RecipeOut(Shape):
    run_id: int
    flow: str
    name: str
    text: str


@route("GET /flows", VIEW)
def list_flows(by: User, query: Query[Paging]) -> Page[FlowOut]:
    """With the presets and parameters that each offers."""
    return listed([flow for flow in flows.all_flows() if flow.listed], query, FlowOut)


@route("GET /flows/{name}", VIEW)
def get_flow(by: User, name: Name) -> FlowOut:
    return FlowOut.of(_flow(name))


@route("PUT /flows/{name}", "pipeline.change_storedflow")
def save_flow(by: User, name: Name, body: FlowIn) -> FlowOut:
    """Runs under way keep the flow that they started with."""
    return FlowOut.of(flows.save_flow(body.files, name=name, over=body.replaces, by=by).compiled())


@route("DELETE /flows/{name}", "pipeline.delete_storedflow")
def remove_flow(by: User, name: Name) -> None:
    get_flow_files(by, name)
    flows.remove_flow(name, by=by)


@route("GET /flows/{name}/files", VIEW)
def get_flow_files(by: User, name: Name) -> FlowFilesOut:
    """As their author wrote them."""
    if stored := StoredFlow.objects.filter(name=name).first():
        return FlowFilesOut.of(stored)
    return FlowFilesOut(files=flows.find_source(_flow(name).name), version=None)


@route("GET /recipes", "pipeline.view_run")
def list_recipes(by: User, query: Query[Paging]) -> Page[RecipeOut]:
    return listed(recipes(), query, RecipeOut)


def _flow(name: str) -> Flow:
    try:
        return flows.find_flow(name)
    except BadInput as error:
        raise NotFound(str(error)) from None
