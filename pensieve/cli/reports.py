"""Runs and posts, in words or as JSON."""

from collections.abc import Sequence
from textwrap import shorten

from pensieve.cli.terminal import Exit, output, output_json, say
from pensieve.shapes import PublicationOut, RunOut
from pipeline.actions.options import open_moves
from pipeline.actions.permissions import operator
from pipeline.actions.runs import newest_version
from pipeline.engine.staleness import stale_artifacts
from pipeline.flows.routing import Halt
from pipeline.models import Call, Run, Stage
from pipeline.steps.readable import readable
from publishing.models import Publication

EXITS = {Run.Status.COMPLETED: Exit.DONE, Run.Status.FAILED: Exit.FAILED, Run.Status.REJECTED: Exit.FAILED}
OFFERED = {
    Run.Status.PAUSED: {"next": "", "all": "", "retry": ""},
    Run.Status.CANCELLED: {"resume": ""},
    Run.Status.FAILED: {"resume": ""},
    Run.Status.REJECTED: {"force-publish": "--reason TEXT"},
    Run.Status.NEEDS_EDITOR: {
        "resume": "",
        "approve": "--reason TEXT {seen}",
        "send-back": "--note TEXT [--source FILE_FOLDER_OR_URL] {seen}",
        "reject": "--reason TEXT {seen}",
    },
}


def conclude(run: Run, *, as_json: bool) -> Exit:
    say(_ending(run))
    if as_json:
        output_json(RunOut.of(run).model_dump())
    elif run.publication and run.status == Run.Status.COMPLETED:
        output(run.publication.path)
    elif run.status == Run.Status.COMPLETED and (deliverable := run.deliverable()):
        output(readable(deliverable.name, deliverable.text, run.project.title))
    return EXITS.get(Run.Status(run.status), Exit.WAITING)


def show_run(run: Run, *, as_json: bool) -> None:
    if as_json:
        output_json(RunOut.of(run).model_dump())
        return
    heading = f"Run {run.pk}, {run.flow}{', offline' if run.offline else ''}: {run.project}"
    stale = stale_artifacts(run.project)
    names = [f"{name} (stale)" if name in stale else name for name in _artifact_names(run)]
    artifacts = f"Artifacts: {', '.join(names) or 'none'}"
    output("\n".join([heading, *map(stage_line, run.stages.all()), artifacts, _ending(run)]))


def show_artifact(run: Run, name: str, *, as_json: bool) -> None:
    artifact = newest_version(run, name)
    if as_json:
        output_json({"name": artifact.name, "version": artifact.version, "text": artifact.text})
    else:
        output(artifact.text)


def list_posts(posts: Sequence[Publication], *, as_json: bool) -> None:
    if as_json:
        output_json([PublicationOut.of(post).model_dump() for post in posts])
    else:
        output("\n".join(post.path for post in posts))


def stage_line(stage: Stage) -> str:
    result = stage.verdict if stage.status == Stage.Status.DONE else stage.status
    message = stage.message if len(stage.message.split()) < 30 else shorten(stage.message, 200, placeholder="…")
    return f"  {stage.step:<18} {result:<9} {stage.duration.total_seconds():5.1f} s  {message}".rstrip()


def _artifact_names(run: Run) -> list[str]:
    return list(dict.fromkeys(run.project.artifacts.order_by("pk").values_list("name", flat=True)))


def _ending(run: Run) -> str:
    if run.status == Run.Status.COMPLETED:
        unpublished = not run.publication and "publish" in open_moves(run, operator())
        return f"Run {run.pk} is complete. {_cost(run)}" + (f"\n  pensieve publish-run {run.pk}" if unpublished else "")
    state = "needs an editor" if run.status == Run.Status.NEEDS_EDITOR else run.status
    opening = f"Run {run.pk} {state if run.status in (Run.Status.FAILED, Run.Status.NEEDS_EDITOR) else f'is {state}'}."
    return "\n".join([f"{opening} {run.message}".strip(), *(f"  pensieve {line}" for line in _remedies(run))])


def _cost(run: Run) -> str:
    spent = Call.objects.filter(stage__run=run).spending()
    if run.offline and not spent.input_tokens:
        return "It ran offline."
    if spent.cost_usd is None:
        return f"It made {spent.calls} model calls, with {spent.unpriced_tokens:,} tokens of unknown price."
    return f"It made {spent.calls} model calls and cost ${spent.cost_usd:.2f}."


def _remedies(run: Run) -> list[str]:
    if run.halt_reason == Halt.BUDGET:
        return [f"resume {run.pk} --budget DOLLARS"]
    if run.halt_reason == Halt.MODEL_ERROR:
        return [f"resume {run.pk}", f"resume {run.pk} --offline"]
    if run.halt_reason == Halt.SCHEDULED:
        return ["worker"]
    waiting = run.stages.filter(status=Stage.Status.WAITING).first()
    stage = waiting or run.stages.exclude(artifacts=None).last()
    to_read = [*(stage.artifacts.order_by("pk")[:1] if stage else []), run.deliverable()]
    seen = f"--stage {waiting.pk}" if waiting else ""
    offered = {move: options.format(seen=seen) for move, options in OFFERED.get(Run.Status(run.status), {}).items()}
    moves = [f"{move} {run.pk} {offered[move]}".strip() for move in open_moves(run, operator()) if move in offered]
    return [
        *(f"show {run.pk} {name}" for name in dict.fromkeys(each.name for each in to_read if each) if moves),
        *moves,
    ]
