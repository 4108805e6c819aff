"""The judge of an audit step. It asks a model only what no model has been asked before."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing
from pipeline.agents.conversation import Check
from pipeline.citations.asking import FEW, judge_all, judge_batch
from pipeline.citations.judging import ANSWER_SCHEMA, JUDGE_PROMPT
from pipeline.citations.matching import judge_by_wording
from pipeline.citations.questions import Answer, Question
from pipeline.citations.typos import is_typo
from pipeline.models import ClaimCheck
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment
from pipeline.values import Value
from pipeline.wording import counted


class Asked(Value):
    """The words that the judge really saw, so that one mended typo after another cannot drift away from them."""

    setting: str  # Stands for the judge and the snapshots.
    claim: str
    context: str


Ruling = tuple[Asked, Answer]


class StepJudge:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._rulings: dict[str, Ruling] = {}

    def __call__(self, questions: Sequence[Question]) -> list[Answer]:
        if self._assignment.offline:
            return judge_by_wording(questions)
        keyed = {self._key(question.key): question for question in questions}
        self._rulings |= _known(list(keyed))
        self._forgive_typos({key: question for key, question in keyed.items() if key not in self._rulings})
        self._ask([question for key, question in keyed.items() if key not in self._rulings])
        return [self._rulings[self._key(question.key)][1] for question in questions]

    def kept(self, question_key: str) -> dict[str, Any]:
        """What a ClaimCheck must hold for a later audit to find this answer."""
        if not (ruling := self._rulings.get(key := self._key(question_key))):
            return {}
        return {"key": key, "asked": ruling[0].model_dump(), "answer": ruling[1].model_dump(mode="json")}

    def _key(self, text: str) -> str:
        """Another model or another prompt is another judge."""
        return hashlib.sha256(f"{self._assignment.agent.model} {JUDGE_PROMPT} {text}".encode()).hexdigest()

    def _as_asked(self, question: Question) -> Asked:
        snapshots = " ".join(f"{excerpt.source}:{excerpt.digest}" for excerpt in question.excerpts)
        return Asked(setting=self._key(snapshots), claim=question.claim, context=question.context)

    def _forgive_typos(self, questions: dict[str, Question]) -> None:
        earlier = _of_the_last_audit(self._assignment.project_id) if questions else []
        for key, question in questions.items():
            now = self._as_asked(question)
            if ruling := next((ruling for ruling in earlier if _differs_by_typos(ruling[0], now)), None):
                self._rulings[key] = ruling

    def _ask(self, questions: Sequence[Question]) -> None:
        self._assignment.report(f"Checking {counted(len(questions), 'sentence')}")
        send = partial(self._send, has_siblings=len(questions) > FEW)
        answers = judge_all(questions, partial(judge_batch, ask=send))
        for question, answer in zip(questions, answers, strict=True):
            self._rulings[self._key(question.key)] = (self._as_asked(question), answer)

    def _send(self, message: str, check: Check, *, has_siblings: bool) -> Any:
        task = Task("judge", Briefing(brief="", instruction=message, has_siblings=has_siblings), ANSWER_SCHEMA, check)
        return self._assignment.agent.ask(task, JUDGE_PROMPT).data


def _differs_by_typos(old: Asked, new: Asked) -> bool:
    return old.setting == new.setting and is_typo(old.claim, new.claim) and is_typo(old.context, new.context)


@in_transaction
def _known(keys: Sequence[str]) -> dict[str, Ruling]:
    known = ClaimCheck.objects.filter(key__in=keys).values_list("key", "asked", "answer")
    return {key: (Asked.model_validate(asked), Answer.model_validate(answer)) for key, asked, answer in known}


@in_transaction
def _of_the_last_audit(project_id: int) -> list[Ruling]:
    checks = ClaimCheck.objects.filter(artifact__project_id=project_id).exclude(key="")
    latest = checks.filter(stage__in=checks.order_by("-pk").values("stage")[:1]).values_list("asked", "answer")
    return [(Asked.model_validate(asked), Answer.model_validate(answer)) for asked, answer in latest]
