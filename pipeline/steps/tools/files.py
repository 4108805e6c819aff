"""Tools over the project's own files: its artifacts as they were when the pass began, and its sources."""

import json
import re
from collections import Counter
from fnmatch import fnmatchcase
from functools import cached_property
from math import ceil

from memory.words import STOP_WORDS, count_words
from pipeline.agents.briefing import marked
from pipeline.agents.conversation import ToolError
from pipeline.citations.claims import find_claims
from pipeline.models import Artifact
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment
from pipeline.steps.paragraphs import Paragraphs
from pipeline.wording import suggestion

PAGE_CHARACTERS = 24_000
MOST_LINES = 40


class FileTools:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._titles = {source.cite_id: source.snapshot.title for source in assignment.sources}

    def list_files(self, pattern: str) -> str:
        wanted = pattern.casefold().removeprefix("./").replace("**/", "*") or "*"
        lines = [
            f"{name}: {self._titles.get(name, 'a file')}, {count_words(text):,} words"
            for name, text in self._texts.items()
            if any(fnmatchcase(each.casefold(), wanted) for each in (name, self._titles.get(name, name)))
        ]
        return "\n".join(lines) or f"Nothing matches. There are: {', '.join(self._texts)}."

    def read_file(self, name: str, page: int) -> str:
        text = self._text(name)
        pages = max(1, ceil(len(text) / PAGE_CHARACTERS))
        if not 1 <= page <= pages:
            raise ToolError(f"The pages of {name} run from 1 to {pages}.")
        part = text[(page - 1) * PAGE_CHARACTERS : page * PAGE_CHARACTERS]
        return self._marked(name, part, page=f"{page} of {pages}")

    def search_files(self, words: str) -> str:
        """Plain words and no pattern, since a model's pattern could take for ever to match."""
        wanted = re.compile(
            "|".join(re.escape(each.strip()) for each in words.split("|") if each.strip()), re.IGNORECASE
        )
        found = [
            (name, f"{number}: {line[max(0, match.start() - 200) : match.end() + 200]}")
            for name, text in self._texts.items()
            for number, line in enumerate(text.splitlines(), 1)
            if wanted.pattern and (match := wanted.search(line))
        ]
        more = [f"There are {len(found) - MOST_LINES} more."] if len(found) > MOST_LINES else []
        return "\n".join([*(self._marked(*each) for each in found[:MOST_LINES]), *more]) or "No line holds that."

    def text_statistics(self, name: str) -> str:
        text = self._text(name)
        sentences = sorted((claim.text for claim in find_claims(text)), key=count_words, reverse=True)
        words = sum(map(count_words, sentences))
        used = Counter(word for word in re.findall(r"[^\W\d_]{4,}", text.casefold()) if word not in STOP_WORDS)
        statistics = {
            "words": words,
            "sentences": len(sentences),
            "paragraphs": len(Paragraphs(text)),
            "words_per_sentence": round(words / max(len(sentences), 1), 1),
            "longest_sentences": [sentence[:500] for sentence in sentences[:3]],
            "most_repeated": dict(used.most_common(10)),
        }
        return json.dumps(statistics, ensure_ascii=False)

    @cached_property
    def _texts(self) -> dict[str, str]:
        artifacts = in_transaction(Artifact.objects.in_bulk)(list(self._assignment.files.values()))
        files = {artifact.name: artifact.text for _, artifact in sorted(artifacts.items())}
        sources = {source.cite_id: source.readable_text for source in self._assignment.sources}
        return {"brief.md": self._assignment.brief} | files | sources

    def _text(self, name: str) -> str:
        if name not in self._texts:
            raise ToolError(f"The project has no '{name}'. {suggestion(name, self._texts)}")
        return self._texts[name]

    def _marked(self, name: str, text: str, **attributes: str) -> str:
        if name in self._titles:
            return marked(name, text, **attributes)
        return marked("artifact", text, name=name, **attributes)
