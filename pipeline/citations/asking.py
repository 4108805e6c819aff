"""Questions put to a model in batches: each with a repair if its answer is faulty, and in halves if too large."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from pipeline.agents.conversation import Check
from pipeline.agents.output import InvalidOutput
from pipeline.citations.batching import batches
from pipeline.citations.judging import present, read_answers
from pipeline.citations.questions import Answer, Judge, Question
from pipeline.llm.errors import TooLarge
from pipeline.threads import side_by_side

# From the user's message, and the check that the reply must pass, to the reply's data.
Ask = Callable[[str, Check], Any]

FEW = 6


def judge_all(questions: Sequence[Question], judge: Judge) -> list[Answer]:
    """Among many claims, a plain one is first shown its gist. It is never faulted without all of its evidence.

    `judge` is given one batch at a time, from several threads.
    """
    first = [question.in_short() for question in questions] if len(questions) > FEW else questions
    answers = dict(zip(questions, _in_batches(first, judge), strict=True))
    shortened = (whole for whole, shown in zip(questions, first, strict=True) if whole != shown)
    doubted = [question for question in shortened if answers[question].verdict != "supported"]
    answers.update(zip(doubted, _in_batches(doubted, judge), strict=True))
    return [answers[question] for question in questions]


def _in_batches(questions: Sequence[Question], judge: Judge) -> list[Answer]:
    groups = batches(questions) if questions else []
    answered = side_by_side(judge, groups)
    answers = dict(zip(chain(*groups), chain(*answered), strict=True))
    return [answers[question] for question in questions]


def judge_batch(batch: Sequence[Question], ask: Ask) -> list[Answer]:
    def check(data: Any) -> None:
        try:
            read_answers(batch, data)
        except ValueError as error:
            raise InvalidOutput(str(error)) from None

    try:
        return read_answers(batch, ask(present(batch), check))
    except TooLarge:
        if not (half := len(batch) // 2):
            raise
        return [*judge_batch(batch[:half], ask), *judge_batch(batch[half:], ask)]
