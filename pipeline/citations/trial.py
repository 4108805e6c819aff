"""Tries a judge on labelled claims, with the audit's own evidence, prompt and rules. Nothing is stored."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from pipeline.agents.agent import OFFLINE
from pipeline.agents.conversation import Check, converse
from pipeline.citations.asking import judge_all, judge_batch
from pipeline.citations.evidence import ask_about
from pipeline.citations.judging import ANSWER_SCHEMA, JUDGE_PROMPT
from pipeline.citations.matching import judge_by_wording
from pipeline.citations.questions import Answer, Question
from pipeline.citations.rulings import rule_on_cited
from pipeline.citations.scoring import Agreement, Labelled
from pipeline.errors import PensieveError
from pipeline.flows.configuration import Budgets
from pipeline.llm.client import ModelClient
from pipeline.llm.errors import UnusableReply
from pipeline.llm.messages import Reply, Request, UserTurn

_UNANSWERED = Answer(verdict="unsupported")


class Score(Agreement):
    """Of the whole audit, in which code has the last word. A claim with no usable answer counts as rejected."""

    model: str
    claims: int
    unanswered: int
    judge_alone: Agreement
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    seconds: float


def score_judge(rows: Sequence[Labelled], model: str, client: ModelClient, budget: Budgets) -> Score:
    started, trial = time.monotonic(), _Trial(model, client, budget)
    cases = [row.as_case(f"S{number}") for number, row in enumerate(rows, 1)]
    answers = trial.answers([ask_about(case.claim, case.sources) for case in cases])
    believed = [answer.verdict == "supported" for answer in answers]
    ruled = [rule_on_cited(case, answer).verdict == "supported" for case, answer in zip(cases, answers, strict=True)]
    labels, costs = [row.label for row in rows], [reply.cost_usd for reply in trial.replies]
    return Score(
        **Agreement.of(labels, ruled).model_dump(),
        model=model,
        claims=len(rows),
        unanswered=sum(answer is _UNANSWERED for answer in answers),
        judge_alone=Agreement.of(labels, believed),
        calls=len(trial.replies),
        input_tokens=sum(reply.usage.prompt_tokens for reply in trial.replies),
        output_tokens=sum(reply.usage.output_tokens for reply in trial.replies),
        cost_usd=None if None in costs else round(sum(filter(None, costs)), 6),
        seconds=round(time.monotonic() - started, 1),
    )


class _Trial:
    def __init__(self, model: str, client: ModelClient, budget: Budgets) -> None:
        self._model, self._client, self._budget = model, client, budget
        self._slots = threading.Semaphore(client.settings.max_calls)  # So the budget is checked as a call starts.
        self.replies: list[Reply] = []

    def answers(self, questions: Sequence[Question]) -> list[Answer]:
        return judge_by_wording(questions) if self._model == OFFLINE else judge_all(questions, self._judge)

    def _judge(self, batch: Sequence[Question]) -> list[Answer]:
        try:
            with self._slots:
                return judge_batch(batch, self._ask)
        except UnusableReply:
            return [_UNANSWERED] * len(batch)

    def _ask(self, message: str, check: Check) -> Any:
        turns = (UserTurn(text=message),)
        request = Request(
            model=self._model, system=JUDGE_PROMPT, turns=turns, output_schema=ANSWER_SCHEMA, effort="low"
        )
        return converse(request, self._send, check=check).data

    def _send(self, request: Request) -> Reply:
        unpriced = [reply.usage for reply in self.replies if reply.cost_usd is None]
        if sum(reply.cost_usd or 0 for reply in self.replies) >= self._budget.run:
            raise PensieveError(
                f"{self._model} has used the budget of ${self._budget.run:g}. Raise --budget, or use --limit."
            )
        if unpriced and sum(each.prompt_tokens + each.output_tokens for each in unpriced) >= self._budget.run_tokens:
            raise PensieveError(f"{self._model} has used a run's {self._budget.run_tokens:,} tokens. Use --limit.")
        self.replies.append(reply := self._client.send(request))
        return reply
