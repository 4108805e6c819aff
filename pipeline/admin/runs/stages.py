"""One stage laid open: what it was given, what it remembered, and each prompt with its reply."""

import json
from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse

from pipeline.admin.base import Request, page, paginate
from pipeline.admin.runs.frame import render_run, shown_run
from pipeline.admin.runs.situation import outcome
from pipeline.engine.moves import facts_for
from pipeline.flows.flow import EPILOGUE
from pipeline.flows.needs import need
from pipeline.models import Call, Run

VIEW_STAGE = "pipeline.view_stage"


class StagePages:
    @page("<int:pk>/stages/<int:stage>/", VIEW_STAGE)
    def stage(self, request: Request, pk: int, stage: int) -> HttpResponse:
        run = shown_run(pk)
        shown, artifacts = run.stages.get(pk=stage), run.project.artifacts.only("project", "name", "version")
        read = [*shown.inputs.get("artifacts", []), shown.inputs.get("previous"), shown.inputs.get("topic")]
        may_redo = not run.is_under_way and run.status != Run.Status.REJECTED and shown.step != EPILOGUE
        facts = facts_for(run, shown)
        return render_run(
            request,
            run,
            "desk/runs/stage.html",
            tab="change",
            stage=shown,
            outcome=outcome(shown, run),
            gate=[(need(each, facts), each.holds(facts)) for each in run.plan.step(shown.step).gate],
            passages=[each for kind in ("identity", "topics") for each in shown.inputs.get("memory", {}).get(kind, ())],
            metrics=sorted(shown.metrics.items()),
            read=artifacts.filter(pk__in=[each for each in read if each]).order_by("pk"),
            wrote=artifacts.filter(stage=shown).order_by("pk"),
            page=paginate(request, shown.calls.defer("request", "reply")),
            may_redo=may_redo and shown.started_at,
            previous=run.stages.filter(pk__lt=stage).only("run", "step").last(),
            following=run.stages.filter(pk__gt=stage).only("run", "step").first(),
        )

    @page("<int:pk>/calls/<int:call>/", VIEW_STAGE)
    def call(self, request: Request, pk: int, call: int) -> HttpResponse:
        run = shown_run(pk)
        shown = Call.objects.select_related("stage").get(pk=call, stage__run=run)
        return render_run(request, run, "desk/runs/call.html", tab="change", call=shown, parts=list(_parts(shown)))


def _parts(call: Call) -> Iterator[tuple[str, str]]:
    """The exchange in its order, each part under a heading."""
    asked, reply = call.asked(), json.loads(call.reply)
    if call.kind != Call.Kind.MODEL:
        yield from (("Request", _indented(asked)), ("Result", _indented(reply)))
        return
    yield "System prompt", asked["system"]
    for turn in asked["turns"]:
        yield ("Earlier reply", _said(turn)) if "stop" in turn else ("Prompt", _told(turn))
    yield "Reply", _said(reply)
    if asked.get("output_schema"):
        yield "Schema that the reply had to follow", _indented(asked["output_schema"])


def _told(turn: dict[str, Any]) -> str:
    results = [result["text"] for result in turn.get("tool_results", ())]
    return "\n\n".join(filter(None, [turn.get("shared"), *results, turn.get("text")]))


def _said(reply: dict[str, Any]) -> str:
    tools = [f"{tool['name']}({_indented(tool['arguments'])})" for tool in reply.get("tool_calls", ())]
    return "\n\n".join(filter(None, [reply.get("text"), *tools]))


def _indented(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
