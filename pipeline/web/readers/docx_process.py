"""The part of reading a Word document that runs in a process of its own."""

import re
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth  # type: ignore[import-untyped]

from pipeline.web.readers.isolation import serve

_STYLES = "p[style-name='Title'] => h1:fresh"
_PROPERTIES = "docProps/core.xml"


def parse(data: bytes) -> dict[str, Any]:
    html = mammoth.convert_to_html(
        BytesIO(data), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
    ).value
    with ZipFile(BytesIO(data)) as archive:
        title, author = _property(archive, "title"), _property(archive, "creator")
        return {"html": html, "margins": _headers_and_footers(archive), "title": title, "author": author}


def _property(archive: ZipFile, name: str) -> str:
    if _PROPERTIES not in archive.namelist():
        return ""
    return ElementTree.fromstring(archive.read(_PROPERTIES)).findtext(f"{{*}}{name}", "")


def _headers_and_footers(archive: ZipFile) -> list[str]:
    parts = [name for name in archive.namelist() if re.fullmatch(r"word/(header|footer)\d*\.xml", name)]
    paragraphs = [p for name in parts for p in ElementTree.fromstring(archive.read(name)).iterfind(".//{*}p")]
    return list(dict.fromkeys(map(_words, paragraphs)))


def _words(paragraph: ElementTree.Element) -> str:
    pieces = [piece for piece in paragraph.iter() if piece.tag.endswith(("}t", "}tab", "}br"))]
    return "".join(piece.text or " " for piece in pieces)


if __name__ == "__main__":
    serve(parse)
