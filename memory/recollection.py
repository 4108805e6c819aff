"""What memory gives to one stage. It is pinned on the stage, so it must survive a trip through JSON."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class CellarEntry(Value):
    id: int
    kind: str
    text: str


class Passage(Value):
    """All or part of a note."""

    id: int
    kind: str
    title: str
    text: str


class VoiceRules(Value):
    """The part of the style guide that code can check."""

    banned_phrases: tuple[str, ...] = ()
    replacements: tuple[tuple[str, str], ...] = ()  # What not to write, and what to write instead.
    longest_sentence: int | None = None  # In words.


class Recollection(Value):
    cellar: tuple[CellarEntry, ...] = ()
    identity: tuple[Passage, ...] = ()
    topics: tuple[Passage, ...] = ()
    voice: VoiceRules = VoiceRules()
