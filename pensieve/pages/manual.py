"""The manual, from the same files that are read in the repository."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe
from markdown import Markdown
from markdown.treeprocessors import Treeprocessor
from markdown.util import AtomicString

from pensieve.bundled import bundled
from pensieve.pages.blog import notice
from publishing.slugs import anchor

PICTURES = (".png", ".svg", ".jpg", ".webp", ".gif")
# A page that is not named here is listed under the last heading.
PARTS = {
    "Writing": ("tutorial", "desk", "flows", "editing", "sources", "citations", "evidence", "memory"),
    "Publishing": ("publishing", "sites"),
    "Setting up": ("models", "configuration", "commands", "operations", "webhooks"),
    "Going further": (
        "writing-flows",
        "topologies",
        "api",
        "mcp",
        "performance",
        "reliability",
        "architecture",
        "contributing",
    ),
}

_LINK_TO_A_PAGE = re.compile(r"(?:\./)?([\w-]+)\.md(#.*)?")


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    html: SafeString
    sections: list[dict[str, Any]]


@require_safe
def contents(request: HttpRequest) -> HttpResponseBase:
    return render(request, "help/contents.html", {"parts": _parts()})


@require_safe
def page(request: HttpRequest, name: str) -> HttpResponseBase:
    if not (file := _files().get(name)):
        return render(request, "help/contents.html", {"parts": _parts(), "is_lost": True}, status=404)
    return render(request, "help/page.html", {"page": _page(file), "parts": _parts()})


@require_safe
def picture(request: HttpRequest, name: str) -> HttpResponseBase:
    folder = bundled("docs")
    pictures = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.suffix in PICTURES}
    if name not in pictures:
        return notice(request, 404, "Not found", "The manual has no such picture.")
    return FileResponse(pictures[name].open("rb"))


def _files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(bundled("docs").glob("*.md"))}


def _parts() -> dict[str, list[Page]]:
    pages = {name: _page(file) for name, file in _files().items()}
    parts = {part: [pages.pop(name) for name in names if name in pages] for part, names in PARTS.items()}
    parts[list(PARTS)[-1]] += pages.values()
    return parts


def _page(file: Path) -> Page:
    return _converted(file.stem, file.read_text(encoding="utf-8"))


@lru_cache(maxsize=100)
def _converted(name: str, text: str) -> Page:
    converter = Markdown(
        extensions=["fenced_code", "tables", "sane_lists", "toc"],
        extension_configs={"toc": {"slugify": lambda heading, _: anchor(heading), "toc_depth": 2}},
    )
    converter.treeprocessors.register(_Addresses(converter), "addresses", 1)
    html = converter.convert(text).replace("<table>", '<div class="table" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div>").replace("<pre>", '<pre tabindex="0">')
    top: dict[str, Any] = next(iter(vars(converter)["toc_tokens"]), {"name": name, "children": []})
    return Page(name, SafeString(top["name"]), SafeString(html), top["children"])


class _Addresses(Treeprocessor):
    """Links between files become links between pages."""

    def run(self, root: Element) -> None:
        for link in root.iter("a"):
            if match := _LINK_TO_A_PAGE.fullmatch(target := link.get("href", "")):
                link.set("href", reverse("help-page", args=[match[1]]) + (match[2] or ""))
            elif not re.match(r"[a-z]+:|[#/]", target):  # A file of the repository, which is not served.
                link.tag, link.attrib = "span", {}
        for code in root.iterfind(".//td/code"):  # GitHub drops the backslash that keeps a pipe in its cell.
            code.text = AtomicString((code.text or "").replace("\\|", "|"))
        for image in root.iter("img"):
            image.set("src", reverse("help") + image.get("src", "").removeprefix("./"))
