"""What was built on a text that has since changed."""

from pipeline.engine import moves
from pipeline.flows.flow import Step
from pipeline.flows.graph import reachable
from pipeline.flows.kinds import KINDS
from pipeline.models import Project, Run, Stage


def stale_artifacts(project: Project) -> dict[str, str]:
    """From each artifact that is out of date to the input that changed, or that is itself out of date."""
    versions = list(project.artifacts.order_by("pk").values_list("pk", "name", "stage__inputs__artifacts"))
    names = {pk: name for pk, name, _ in versions}
    latest = {name: pk for pk, name, _ in versions}
    # A person's version stands on whatever the version that they edited stood on.
    built_on = {name: inputs for _, name, inputs in versions if inputs is not None}
    made = {name: pk for pk, name, inputs in versions if inputs is not None}
    stale: dict[str, str] = {}
    for name in sorted(built_on, key=made.__getitem__):
        changed = (names[pk] for pk in built_on[name] if pk != latest[names[pk]] or names[pk] in stale)
        if cause := next((each for each in changed if each != name), None):
            stale[name] = cause
    return stale


def unmet_checks(run: Run, step: str) -> list[str]:
    """The checks before this step that the text, as it now stands, has not passed."""
    before = reachable([edge for edge in run.plan.edges if not edge.backward], [step], upstream=True)
    checks = (each for each in run.plan.steps if each.name in before and KINDS[each.kind].binding and each.gate)
    return [check.name for check in checks if check.enabled and not _stands(run, check)]


def _stands(run: Run, check: Step) -> bool:
    visit, text = run.stages.filter(step=check.name).last(), run.project.newest(check.reads[0].names)
    if not (visit and text) or visit.status != Stage.Status.DONE or visit.inputs.get("artifacts", [])[:1] != [text.pk]:
        return False
    return visit.verdict == Stage.Verdict.PASS or bool(visit.approved_by_id and not check.approval)


def check_again(run: Run, name: str) -> list[str]:
    """After an edit, go back to the checks that this artifact has passed and on which publication rests."""
    forward = [edge for edge in run.plan.edges if not edge.backward]
    unfinished = list(run.stages.unfinished())
    still_to_come = {stage.step for stage in unfinished if not stage.finished_at}
    still_to_come |= reachable(forward, {stage.step for stage in unfinished})
    steps = [
        step.name
        for step in run.plan.steps
        if KINDS[step.kind].binding and step.gate and step.enabled and name in step.reads[0].names
        if step.name not in still_to_come
        if {step.name, *reachable(forward, [step.name])} & {stage.step for stage in unfinished}
        if run.stages.filter(step=step.name, status__in=(Stage.Status.DONE, Stage.Status.WAITING)).exists()
    ]
    if steps:
        moves.rewind(run, steps)
        _lift_force(run)
    return steps


def _lift_force(run: Run) -> None:
    """An admin passed over the audit of one text, and not of whatever is made of it afterwards."""
    plan, added = run.plan, moves.added_steps(run)
    ways_round = [edge for edge in plan.edges if edge.on_failure and not edge.backward and edge.target in added]
    if forced := {edge.source for edge in ways_round}:
        steps = (step.model_copy(update={"advisory": False}) if step.name in forced else step for step in plan.steps)
        edges = (edge for edge in plan.edges if edge not in ways_round)
        run.amend(plan.model_copy(update={"steps": tuple(steps), "edges": tuple(edges)}))
        run.save(update_fields=["frozen_flow"])
