"""What a judge is asked, and what it answers."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Literal

from pipeline.values import Value

JudgeVerdict = Literal["supported", "partial", "unsupported", "contradicted", "opinion"]
Operation = Literal["sum", "difference", "product", "ratio", "share", "change", "unit", "date"]


class Sentence(Value):
    number: int
    text: str


class Excerpt(Value):
    """The sentences of one source that bear on a claim, in order. Sentence 0 is the title."""

    source: str
    digest: str
    publisher: str = ""
    published: str = ""
    sentences: tuple[Sentence, ...]
    gist: tuple[Sentence, ...] = ()  # Far fewer, where it is plain which sentences the claim came from.


class Question(Value):
    """With no excerpts the sentence cites nothing, and the only question is whether it is opinion."""

    claim: str
    context: str = ""
    excerpts: tuple[Excerpt, ...] = ()

    def follows(self, sentence: str) -> bool:
        """The context may be only the end of a long sentence."""
        return " ".join(sentence.split()).endswith(self.context) if self.context else not sentence

    def in_short(self) -> Question:
        short = tuple(each.model_copy(update={"sentences": each.gist or each.sentences}) for each in self.excerpts)
        return self.model_copy(update={"excerpts": short})

    @property
    def key(self) -> str:
        """Covers the numbered sentences too, because an answer's numbers mean nothing under another numbering."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


class Reference(Value):
    source: str
    number: int


class Derivation(Value):
    """How a figure in the claim follows from numbers in the evidence."""

    figure: str
    inputs: tuple[float, ...]
    operation: Operation


class Answer(Value):
    verdict: JudgeVerdict
    sentences: tuple[Reference, ...] = ()
    note: str = ""
    derivations: tuple[Derivation, ...] = ()
    is_unsure: bool = False  # The judge cannot tell a paraphrase or an argument from an error.


Judge = Callable[[Sequence[Question]], Sequence[Answer]]
