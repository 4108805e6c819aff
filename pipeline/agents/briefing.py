"""What an agent is given to work on. It all goes into the user's turn as marked data, never into a system prompt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from urllib.parse import urlsplit

from memory.recollection import Passage
from pipeline.llm.messages import UserTurn
from pipeline.models import Source

_TAGS = r"brief|editor_note|sources|S\d+|artifact|feedback|topic_note"
_MARKERS = re.compile(rf"<(?=\s*/?\s*(?:{_TAGS})\b)", re.IGNORECASE)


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
    recurs: bool = False  # A later call is likely to begin with the same brief, notes and list of sources.

    def as_turn(self) -> UserTurn:
        listed = [each.source for each in self.excerpts if not each.passages]
        opening = [
            *([marked("brief", self.brief)] if self.brief else []),
            *map(present_note, self.topic_notes),
            *([marked("sources", "\n".join(map(_listing, listed)))] if listed else []),
        ]
        common = [
            *opening,
            *(present_excerpt(each) for each in self.excerpts if each.passages),
            *(marked("artifact", text, name=name) for name, text in self.artifacts.items()),
            *(marked("feedback", each.text, sender=each.sender) for each in self.feedback),
            *(marked("editor_note", note) for note in self.editor_notes),
        ]
        own = [present_excerpt(each, is_listed=each.source in listed) for each in self.own_excerpts]
        cached = common if self.has_siblings else opening if self.recurs else []
        # Siblings that share only their system prompt still need a block on which to mark the cache.
        shared = "\n\n".join(cached) or ("Your material follows." if self.has_siblings else "")
        return UserTurn(shared=shared, text="\n\n".join([*common[len(cached) :], *own, self.instruction]).strip())


def present_note(note: Passage) -> str:
    return marked("topic_note", note.text, title=note.title)


def present_excerpt(excerpt: Excerpt, *, is_listed: bool = False) -> str:
    details = {} if is_listed else _details(excerpt.source)
    return marked(excerpt.source.cite_id, "\n\n".join(excerpt.passages), **details)


def _listing(source: Source) -> str:
    return " ".join(" | ".join(filter(None, [source.cite_id, *_details(source).values()])).split())


def _details(source: Source) -> dict[str, str]:
    snapshot = source.snapshot
    kind = snapshot.kind if source.url else "supplied by the editor"
    return {
        "title": snapshot.title[:300],
        "publisher": snapshot.publisher[:100],
        "site": urlsplit(source.url).hostname or "",
        "published": snapshot.published,
        "kind": "" if kind == "html" else kind,  # A site implies a web page.
    }


def marked(tag: str, text: str, **attributes: str) -> str:
    """Whatever the text holds, it can neither close this marker nor open another."""
    opening = " ".join([tag, *(f'{name}="{escape(value)}"' for name, value in attributes.items() if value)])
    return f"<{opening}>\n{_MARKERS.sub('&lt;', text.strip())}\n</{tag}>" if text else f"<{opening} />"
