"""A flow's files in a form. Whatever is uploaded lands in the text boxes, so a refused flow can be mended there."""

import re
from dataclasses import dataclass, field
from typing import Self

from django.http import HttpRequest

from pipeline.errors import BadInput
from pipeline.flows.catalog import SUFFIXES, definition_among, definition_name
from pipeline.text_files import MAX_BYTES, decoded


@dataclass(frozen=True)
class Remark:
    message: str
    line: int = 0
    quoted: str = ""


@dataclass
class FlowDraft:
    text: str = ""
    others: list[tuple[str, str]] = field(default_factory=list)  # Prompts and schemas, by name.
    name: str = ""
    over: str = ""

    @classmethod
    def of(cls, files: dict[str, str], *, name: str = "", over: str = "") -> Self:
        definition = definition_among(files)
        return cls(files[definition], [pair for pair in files.items() if pair[0] != definition], name, over)

    @classmethod
    def typed_in(cls, request: HttpRequest) -> Self:
        given = request.POST
        pairs = zip(map(str.strip, given.getlist("path")), given.getlist("content"), strict=False)
        others = [(path, content) for path, content in pairs if content.strip()]
        return cls(given.get("text", ""), others, given.get("name", ""), given.get("over", ""))

    def take_uploads(self, request: HttpRequest) -> None:
        """Each replaces the file of its name. A browser sends no folder, so that is not compared."""
        uploads = {
            str(file.name): decoded(file.read(MAX_BYTES + 1), str(file.name))
            for file in request.FILES.getlist("uploads")
        }
        if any(name.lower().endswith(SUFFIXES) for name in uploads):
            self.text = uploads.pop(definition_among(uploads))
        self.others = [(path, uploads.pop(path.rpartition("/")[2], content)) for path, content in self.others]
        for name, content in uploads.items():
            in_folder = re.search(rf"\w[\w/-]{{0,200}}/{re.escape(name)}\b", self.text)
            self.others.append((in_folder[0] if in_folder else name, content))

    def files(self) -> dict[str, str]:
        if not self.text.strip():
            raise BadInput("Upload a .at or YAML file, or paste its text.")
        paths = [path for path, _ in self.others]
        if "" in paths or len(set(paths)) < len(paths):
            raise BadInput("Give each prompt or schema a file name of its own.")
        pairs = [(definition_name(self.text), self.text), *self.others]
        return {path: text.replace("\r\n", "\n") for path, text in pairs}

    def remarks(self, messages: list[str]) -> list[Remark]:
        """Each `FILE:LINE: message` with the line that it is about."""
        lines = re.split(r"\r\n?|\n", self.text)
        found = [(re.fullmatch(r"[^:]*:(\d+): (.*)", message), message) for message in messages]
        return [
            Remark(at[2], int(at[1]), "".join(lines[int(at[1]) - 1 : int(at[1])]).strip()[:200])
            if at
            else Remark(message)
            for at, message in found
        ]
