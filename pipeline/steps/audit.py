"""The citation audit as a step: asks the judge only what it has not been asked before, and keeps each verdict."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.conf import settings

from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing
from pipeline.agents.output import InvalidOutput
from pipeline.citations.audit import Answer, Audit, Question, SourceText, audit
from pipeline.citations.judging import ANSWER_SCHEMA, JUDGE_PROMPT, batches, present, read_answers
from pipeline.citations.matching import judge_by_wording
from pipeline.llm.errors import TooLarge
from pipeline.models import ClaimCheck, Source
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, Judgement, Outcome
from pipeline.steps.audit_report import problems, report, summary
from pipeline.steps.wording import counted
from pipeline.threads import side_by_side


def audit_citations(assignment: Assignment) -> Outcome:
    text = assignment.inputs[0].text
    judge = StepJudge(assignment)
    sources = {source.cite_id: _as_text(source) for source in assignment.sources}
    result = audit(text, sources, judge, own_text=assignment.own_text, math=settings.SITE.math)
    written = report(result, text)
    return Outcome(
        summary(result),
        artifacts={assignment.step.writes: written},
        facts=dict(result.facts()),
        feedback=written,
        judgement=Judgement(summary(result), findings=problems(result, text)),
        save=lambda: _save_checks(assignment, result, judge),
    )


class StepJudge:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self.answers: dict[str, Answer] = {}

    def __call__(self, questions: Sequence[Question]) -> list[Answer]:
        keys = [self.key(question.key) for question in questions]
        self.answers = _known_answers(keys)
        new = [question for question, key in zip(questions, keys, strict=True) if key not in self.answers]
        self._assignment.report(f"Checking {counted(len(new), 'sentence')}")
        groups = batches(new)
        for group, answers in zip(groups, side_by_side(self._judge, groups), strict=True):
            self.answers.update(zip((self.key(question.key) for question in group), answers, strict=True))
        return [self.answers[key] for key in keys]

    def key(self, question_key: str) -> str:
        """Another model or another prompt is another judge."""
        judge = f"{self._assignment.agent.model} {JUDGE_PROMPT}"
        return hashlib.sha256(f"{judge} {question_key}".encode()).hexdigest() if question_key else ""

    def _judge(self, batch: Sequence[Question]) -> list[Answer]:
        if self._assignment.offline:
            return judge_by_wording(batch)

        def check(data: Any) -> None:
            try:
                read_answers(batch, data)
            except ValueError as error:
                raise InvalidOutput(str(error)) from None

        task = Task("judge", Briefing(brief="", instruction=present(batch)), ANSWER_SCHEMA, check)
        try:
            return read_answers(batch, self._assignment.agent.ask(task, JUDGE_PROMPT).data)
        except TooLarge:
            if not (half := len(batch) // 2):
                raise
            return [*self._judge(batch[:half]), *self._judge(batch[half:])]


@in_transaction
def _known_answers(keys: Sequence[str]) -> dict[str, Answer]:
    known = ClaimCheck.objects.filter(key__in=keys).values_list("key", "answer")
    return {key: Answer.model_validate(answer) for key, answer in known}


def _as_text(source: Source) -> SourceText:
    snapshot = source.snapshot
    return SourceText(
        id=source.cite_id,
        title=snapshot.title,
        text=snapshot.text,
        main_text=snapshot.main_text,
        digest=snapshot.digest,
        url=source.url,
        aliases=(source.requested_url,) if source.requested_url else (),
        publisher=snapshot.publisher,
        published=snapshot.published,
    )


def _save_checks(assignment: Assignment, result: Audit, judge: StepJudge) -> None:
    digests = {source.cite_id: source.snapshot.digest for source in assignment.sources}
    checks = []
    for claim in result.claims:
        key = judge.key(claim.key)
        checks.append(
            ClaimCheck(
                stage=assignment.stage,
                artifact=assignment.inputs[0],
                key=key,
                answer=judge.answers[key].model_dump(mode="json") if key else None,
                snapshots={cited: digests[cited] for cited in claim.sources if cited in digests},
                **claim.model_dump(mode="json", include={"text", "line", "verdict", "note", "sources", "evidence"}),
            )
        )
    ClaimCheck.objects.bulk_create(checks)
