"""One batch put to a model, with a repair if its answer is faulty, and in halves if it is too large."""

from collections.abc import Callable, Sequence
from typing import Any

from pipeline.agents.conversation import Check
from pipeline.agents.output import InvalidOutput
from pipeline.citations.judging import present, read_answers
from pipeline.citations.questions import Answer, Question
from pipeline.llm.errors import TooLarge

# From the user's message, and the check that the reply must pass, to the reply's data.
Ask = Callable[[str, Check], Any]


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
