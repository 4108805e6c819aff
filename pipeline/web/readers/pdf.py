import re
from collections import Counter
from collections.abc import Sequence

from pipeline.web.readers.isolation import parse_apart
from pipeline.web.readers.reading import Reading, Refusal
from pipeline.web.readers.wrapping import unwrap

# PDFium runs a line that ends in a hyphen into the next one, even a footer, and marks the place.
_END_OF_LINE_HYPHEN = re.compile(r"[\ufffe\x02]|\xad\r?\n")
_SPLIT_WORD = re.compile(r"\b(\w+)-\n(\w+)(\S*)\s?")


def read(data: bytes, content_type: str) -> Reading:
    pdf = parse_apart("pipeline.web.readers.pdf_process", data)
    pages = [_lines(page) for page in pdf["pages"]]
    if sum(map(bool, pages)) * 5 < len(pages):
        raise Refusal("it is scanned: its pages are pictures with no text. Run it through OCR first.")
    body, margins = _without_margins(pages)
    paragraphs = unwrap(_mend_hyphens("\n".join(body)))
    return Reading("\n".join(paragraphs + margins), "\n".join(paragraphs), titles=pdf["titles"], author=pdf["author"])


def _lines(page: str) -> list[str]:
    return [line.strip() for line in _END_OF_LINE_HYPHEN.sub("-\n", page).splitlines() if line.strip()]


def _without_margins(pages: Sequence[list[str]]) -> tuple[list[str], list[str]]:
    """Running heads and page numbers are set aside, since they would cut a sentence that crosses a page."""
    seen = Counter(mark for number, page in enumerate(pages) for line in _edges(page) for mark in _marks(line, number))
    body: list[str] = []
    margins: list[str] = []
    for number, page in enumerate(pages):
        running = {line for line in _edges(page) if any(seen[mark] > 1 for mark in _marks(line, number))}
        for place, line in enumerate(page):
            (margins if line in running and place in (0, len(page) - 1) else body).append(line)
    return body, list(dict.fromkeys(margins))


def _edges(page: Sequence[str]) -> set[str]:
    return {line for line in (page[0], page[-1]) if len(line) < 100 and line[-1] != "."} if len(page) > 2 else set()


def _marks(line: str, page_number: int) -> list[tuple[str, int | None]]:
    """What a running line shares with its fellows: its words, and a number that keeps step with the page."""
    numbers = {int(number) for number in re.findall(r"\d+", line)}
    return [(line, None), *((re.sub(r"\d+", "", line), number - page_number) for number in numbers)]


def _mend_hyphens(text: str) -> str:
    words = set(re.findall(r"\w+", text.lower()))
    compounds = set(re.findall(r"\b(\w+)(?=-(\w+))", text.lower()))

    def mend(start: str, end: str) -> str:
        if (start + end).lower() in words and (start + end).isalpha():
            return start + end
        is_compound = (start.lower(), end.lower()) in compounds or not (start.isalpha() and end[0].islower())
        return f"{start}-{end}" if is_compound else start + end

    # The line break stays, after the word: the lengths of lines show where paragraphs end.
    return _SPLIT_WORD.sub(lambda split: f"{mend(split[1], split[2])}{split[3]}\n", text)
