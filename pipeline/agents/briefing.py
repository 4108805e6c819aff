"""What an agent is given to work on. It all goes into the user's turn as marked data, never into a system prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from urllib.parse import urlsplit

from memory.recollection import Passage
from pipeline.llm.messages import UserTurn
from pipeline.models import Source

_MARKERS = re.compile(r"<(?=\s*/?\s*(?:brief|editor_note|source_text|artifact|feedback|topic_note)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Excerpt:
    source: Source
    passages: Sequence[str] = ()  # With none, the agent only learns that the source exists.


@dataclass(frozen=True)
class Feedback:
    sender: str
    text: str


@dataclass(frozen=True)
class Briefing:
    brief: str
    editor_notes: Sequence[str] = ()
    excerpts: Sequence[Excerpt] = ()
    artifacts: dict[str, str] = field(default_factory=dict)
    feedback: Sequence[Feedback] = ()
    topic_notes: Sequence[Passage] = ()
    # What sets this call apart from its siblings, which share all of the above.
    own_excerpts: Sequence[Excerpt] = ()
    instruction: str = ""
    has_siblings: bool = False

    def as_turn(self) -> UserTurn:
        common = [
            *([marked("brief", self.brief)] if self.brief else []),
            *map(present_note, self.topic_notes),
            *map(present_excerpt, self.excerpts),
            *(marked("artifact", text, name=name) for name, text in self.artifacts.items()),
            *(marked("feedback", each.text, sender=each.sender) for each in self.feedback),
            *(marked("editor_note", note) for note in self.editor_notes),
        ]
        own = [*map(present_excerpt, self.own_excerpts), self.instruction]
        if self.has_siblings:
            # Siblings that share only their system prompt still need a block on which to mark the cache.
            return UserTurn(shared="\n\n".join(common) or "Your material follows.", text="\n\n".join(own))
        return UserTurn(text="\n\n".join([*common, *own]).strip())


def present_note(note: Passage) -> str:
    return marked("topic_note", note.text, title=note.title)


def present_excerpt(excerpt: Excerpt) -> str:
    source, snapshot = excerpt.source, excerpt.source.snapshot
    return marked(
        "source_text",
        "\n\n".join(excerpt.passages),
        id=source.cite_id,
        title=snapshot.title[:300],
        publisher=snapshot.publisher[:100],
        site=urlsplit(source.url).hostname or "",
        published=snapshot.published,
        kind=snapshot.kind if source.url else "supplied by the editor",
    )


def marked(tag: str, text: str, **attributes: str) -> str:
    """Whatever the text holds, it can neither close this marker nor open another."""
    opening = " ".join([tag, *(f'{name}="{escape(value)}"' for name, value in attributes.items() if value)])
    return f"<{opening}>\n{_MARKERS.sub('&lt;', text.strip())}\n</{tag}>" if text else f"<{opening} />"
