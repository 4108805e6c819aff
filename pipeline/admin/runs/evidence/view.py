"""The evidence view. The page holds the marked article, and a sentence's sources are fetched when it is chosen."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string

from pipeline.actions.editing import editable_names
from pipeline.actions.mending import audit_again, why_no_audit
from pipeline.admin.base import Request, action, errors_on, page, posted
from pipeline.admin.runs.evidence.exhibits import exhibits_for, other_sources
from pipeline.admin.runs.evidence.repairs import RepairForm, repair
from pipeline.admin.runs.evidence.sentences import Marked, Sentence, audits_of
from pipeline.admin.runs.frame import (
    CONTROL,
    EDIT,
    VIEW,
    artifact_url,
    chosen_artifact,
    number_in,
    render_run,
    shown_run,
)
from pipeline.flows.endings import EXTRA_AUDIT
from pipeline.models import Artifact, Run, Stage, Worker


class EvidencePages:
    @page("<int:pk>/evidence/", VIEW, post=EDIT)
    def evidence(self, request: Request, pk: int) -> HttpResponse:
        run, form = shown_run(pk), RepairForm(*posted(request))
        artifact = chosen_artifact(request, run) if request.GET.get("artifact") else _usual_artifact(run)
        if not artifact or artifact.name.endswith(".json"):
            return render_run(request, run, "desk/evidence/view.html", tab="evidence", help="evidence")
        if form.is_valid():
            with errors_on(form):
                messages.success(request, repair(run, artifact.name, form.cleaned_data, request.user))
                return _on_to_the_next(shown_run(pk), artifact.name, form.cleaned_data["claim"])
        marked = Marked(run, artifact)
        context = _standing(marked, request)
        # Once the artifact has changed, the number in a refused form may be another sentence's.
        is_same = not form.is_bound or request.POST.get("version") == str(artifact.version)
        if is_same and (sentence := _chosen(marked, request.POST.get("claim") or request.GET.get("claim", ""))):
            context |= _about(marked, sentence)
        return render_run(
            request,
            run,
            "desk/evidence/view.html",
            tab="evidence",
            help="evidence",
            form=form,
            blocks=marked.blocks(context["address"]),
            **_checking(marked),
            **context,
        )

    @page("<int:pk>/evidence/<int:number>/", VIEW)
    def evidence_claim(self, request: Request, pk: int, number: int) -> HttpResponse:
        marked, sentence = _named(request, pk, number)
        context = _standing(marked, request) | _about(marked, sentence)
        return HttpResponse(render_to_string("desk/evidence/claim.html", {"run": marked.run, **context}, request))

    @page("<int:pk>/evidence/<int:number>/sources/", VIEW)
    def evidence_sources(self, request: Request, pk: int, number: int) -> HttpResponse:
        marked, sentence = _named(request, pk, number)
        context = {"run": marked.run, "offers": other_sources(marked.run, sentence)}
        return HttpResponse(render_to_string("desk/evidence/offers.html", context, request))

    @page("<int:pk>/evidence/progress/", VIEW)
    def evidence_progress(self, request: Request, pk: int) -> HttpResponse:
        run = shown_run(pk)
        return HttpResponse(render_to_string("desk/evidence/progress.html", {"run": run, **_progress(run)}, request))

    @action("<int:pk>/evidence/check/", CONTROL)
    def evidence_check(self, request: Request, pk: int) -> HttpResponse:
        name = chosen_artifact(request, shown_run(pk)).name
        return HttpResponseRedirect(artifact_url("evidence", audit_again(pk, name, by=request.user), name))


def _usual_artifact(run: Run) -> Artifact | None:
    """The text that would be published, or else the one that was audited."""
    result = run.deliverable() if run.plan.listed else None
    if result and not result.name.endswith(".json"):
        return result
    own_draft = [run.plan.own_draft.name] if run.plan.own_draft else []
    return run.project.newest([*(audit.artifact.name for audit in audits_of(run)), *own_draft])


def _named(request: Request, pk: int, number: int) -> tuple[Marked, Sentence]:
    run = shown_run(pk)
    marked = Marked(run, chosen_artifact(request, run))
    if not (sentence := marked.sentences.get(number)):
        raise Http404
    return marked, sentence


def _chosen(marked: Marked, given: str) -> Sentence | None:
    number = number_in(given)
    return None if number is None else marked.sentences.get(number)


def _standing(marked: Marked, request: Request) -> dict[str, Any]:
    run, artifact = marked.run, marked.artifact
    is_newest = not run.project.artifacts.filter(name=artifact.name, version__gt=artifact.version).exists()
    is_open = is_newest and not run.is_under_way and artifact.name in editable_names(run)
    return {
        "marked": marked,
        "artifact": artifact,
        "is_newest": is_newest,
        "may_mend": is_open and request.user.has_perm(EDIT),
        "address": artifact_url("evidence", run, artifact.name, **({} if is_newest else {"version": artifact.version})),
    }


def _about(marked: Marked, sentence: Sentence) -> dict[str, Any]:
    problems = marked.problems
    place = problems.index(sentence) + 1 if sentence.is_problem else 0
    return {
        "sentence": sentence,
        "paragraph": marked.paragraph_of(sentence),
        "place": place,
        "following": next((each for each in problems[place:] + problems[:place] if each is not sentence), None),
        "exhibits": exhibits_for(marked.run, sentence),
        "markdown": marked.manuscript.written(sentence.number),
        "covers": _covered_by(marked, sentence),
    }


def _covered_by(marked: Marked, sentence: Sentence) -> int:
    """How many sentences have only this one's citation, which closes their paragraph."""
    piece = sentence.piece
    beside = [each for each in marked.manuscript.pieces if each.context == piece.context and each.is_claim]
    is_last = bool(beside) and beside[-1] is piece
    return sum(bool(set(each.covered_by) & set(piece.cites)) for each in beside) if is_last else 0


def _checking(marked: Marked) -> dict[str, Any]:
    run = marked.run
    last = run.stages.filter(step=EXTRA_AUDIT).last()
    has_failed = last and last.status == Stage.Status.SKIPPED and not marked.is_current
    return {
        "obstacle": why_no_audit(run, marked.artifact.name),
        "failure": last.message if last and has_failed else "" if marked.is_current or run.plan.listed else _halt(run),
        "is_latest_audit": audits_of(run)[:1] == [marked.audit],
        **_progress(run),
    }


def _halt(run: Run) -> str:
    return run.message if run.halt_reason else ""


def _progress(run: Run) -> dict[str, Any]:
    if not run.is_under_way:
        return {}
    return {"working": run.stages.filter(status=Stage.Status.RUNNING), "no_worker": not Worker.objects.alive().exists()}


def _on_to_the_next(run: Run, name: str, number: int) -> HttpResponse:
    """The gravest problem that is left, and of those the next in the text."""
    artifact = run.project.newest([name])
    assert artifact
    problems = Marked(run, artifact).problems
    gravest = [each for each in problems if each.label == problems[0].label]
    following = next((each for each in gravest if each.number >= number), gravest[0] if gravest else None)
    return HttpResponseRedirect(
        artifact_url("evidence", run, name, **({"claim": following.number} if following else {}))
    )
