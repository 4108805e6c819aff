import re

from w3lib.encoding import html_to_unicode

from pipeline.web.readers.reading import MB, Refusal

MAX_TEXT_BYTES = 10 * MB
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def decode_page(data: bytes, content_type: str) -> str:
    """The characters that a browser would show."""
    if len(data) > MAX_TEXT_BYTES:
        raise Refusal(f"it is over the limit of {MAX_TEXT_BYTES // MB} MB for text. Split it into smaller files.")
    _, text = html_to_unicode(content_type, data)
    _check(text, replaced=text.count("\ufffd") - data.count("\ufffd".encode()))
    return _TERMINAL_CODES.sub("", text).replace("\0", "")


def decode_text(data: bytes, content_type: str) -> str:
    """UTF-8, unless a byte-order mark or the server says otherwise. Guessing turns "señor" into "seņor"."""
    return decode_page(data, f"{content_type}; charset=utf-8")


def _check(text: str, replaced: int) -> None:
    """A stray byte is let through. Many mean that these are not the document's characters."""
    start = text[:10_000]
    if len(_CONTROL.findall(start)) > max(2, len(start) // 50):
        raise Refusal("it is binary, not text. If it is meant to be text, save it again as UTF-8.")
    if replaced * 10 > len(text) - len(text.encode("ascii", "ignore")):
        raise Refusal("its text is not valid UTF-8, and may be Windows-1252 (ANSI). Save it again as UTF-8.")
