"""Telling what a file is. Its first bytes outrank the server's word, which outranks its name."""

import re
from pathlib import Path, PurePath
from typing import Literal

from pipeline.web.readers.reading import Refusal

Kind = Literal["html", "pdf", "docx", "markdown", "text"]

_ADVICE = "Save it as PDF, DOCX, HTML, Markdown or text."
_SUFFIXES: dict[str, Kind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    ".txt": "text",
    ".pdf": "pdf",
    ".docx": "docx",
}
_MEDIA_TYPES: dict[str, Kind] = {"text/html": "html", "application/xhtml+xml": "html", "text/markdown": "markdown"}
_OTHER_DOCUMENTS = re.compile(r"\.(doc|rtf|od[tsp]|xlsx?|pptx?|epub|pages|ps|mht|mhtml)")
_NOT_DOCUMENTS = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|svg|eps|mp[34]|m4a|wav|ogg|flac|mov|avi|mkv|webm|woff2?|[ot]tf"
    r"|zip|tar|t?gz|bz2|xz|7z|rar|exe|dll|so|pyc|db|sqlite3?|css|js|map|ini|lnk|lock|tmp|bak)"
)
_HTML_START = re.compile(rb"\W*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_HEAD = 1024


def kind_of(data: bytes, name: str, content_type: str) -> Kind:
    head, suffix = data[:_HEAD], PurePath(name).suffix.lower()
    media_type = content_type.partition(";")[0].strip().lower()
    if not data:
        raise Refusal("it is empty. Give a document that holds text.")
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\x03\x04") and b"word/" in data and not _is_unsupported(suffix):
        return "docx"
    if head.startswith(b"{\\rtf"):
        raise Refusal(f"RTF files are not supported. {_ADVICE}")
    return _MEDIA_TYPES.get(media_type) or _kind_by_name(head, suffix, media_type)


def could_be_a_document(path: Path) -> bool:
    """True also for a kind that has no reader: leaving out somebody's .doc without a word would hide a source."""
    suffix = path.suffix.lower()
    if suffix in _SUFFIXES or _OTHER_DOCUMENTS.fullmatch(suffix):
        return True
    if _NOT_DOCUMENTS.fullmatch(suffix):
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD)
    return head.startswith((b"%PDF-", *_UTF16_MARKS)) or (bool(head) and b"\0" not in head)


def _kind_by_name(head: bytes, suffix: str, media_type: str) -> Kind:
    if media_type.startswith(("image/", "audio/", "video/", "font/")):
        raise Refusal(f"it is {media_type}, not a document.")
    if _is_unsupported(suffix) and media_type != "text/plain":
        raise Refusal(f"{suffix} files are not supported. {_ADVICE}")
    return _SUFFIXES.get(suffix) or ("html" if _HTML_START.match(head) else "text")


def _is_unsupported(suffix: str) -> bool:
    return bool(_OTHER_DOCUMENTS.fullmatch(suffix) or _NOT_DOCUMENTS.fullmatch(suffix))
