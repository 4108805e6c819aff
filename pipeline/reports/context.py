"""Evidence as it stands in its source, so that a reader can see whether it was taken out of context."""

from collections.abc import Collection

from pipeline.citations.sources import NumberedText
from pipeline.values import Value


class SourceSentence(Value):
    number: int
    text: str
    is_evidence: bool
    outside_main: bool


def among_neighbours(snapshot: NumberedText, numbers: Collection[int], *, reach: int = 2) -> list[list[SourceSentence]]:
    """Unbroken passages, in order. For a stored snapshot, pass `pipeline.citations.stored.numbered(snapshot)`."""
    known = range(len(snapshot.sentences))
    near = {at for number in numbers if number in known for at in range(number - reach, number + reach + 1)}
    passages: list[list[SourceSentence]] = []
    for number in sorted(at for at in near if at in known and (at > 0 or 0 in numbers)):
        if not passages or passages[-1][-1].number != number - 1:
            passages.append([])
        marks = {"is_evidence": number in numbers, "outside_main": snapshot.is_outside_main(number)}
        passages[-1].append(SourceSentence(number=number, text=snapshot.sentences[number], **marks))
    return passages
