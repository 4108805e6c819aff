"""The part of reading a PDF that runs in a process of its own."""

import math
from contextlib import closing
from itertools import groupby
from statistics import median
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from pipeline.web.readers.isolation import serve
from pipeline.web.readers.reading import Refusal

MAX_PAGES = 2000


def parse(data: bytes) -> dict[str, Any]:
    pdf = _open(data)
    if len(pdf) > MAX_PAGES:
        raise Refusal(f"its {len(pdf)} pages are over the limit of {MAX_PAGES}. Split it into smaller files.")
    return {
        "pages": [_text(page) for page in pdf],
        "titles": [_metadata(pdf, "Title"), _largest_type(pdf[0].get_textpage())],
        "author": _metadata(pdf, "Author"),
    }


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal("it is locked with a password. Save a copy without one.") from None
        raise Refusal("it is damaged, or is not a PDF. Download or export it again.") from None


def _text(page: pdfium.PdfPage) -> str:
    with closing(page):
        return str(page.get_textpage().get_text_range())


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _largest_type(page: pdfium.PdfTextPage) -> str:
    """The first words set in the page's largest type, if that stands out."""
    runs = _runs_of_type(page)
    worded = [(size, text) for size, text in runs if len(text.strip()) > 3]  # Not a drop capital.
    if not worded:
        return ""
    size, text = max(worded, key=lambda run: run[0])
    return text if size > 1.15 * median(size for size, text in runs for _ in text) else ""


def _runs_of_type(page: pdfium.PdfTextPage) -> list[tuple[int, str]]:
    characters, size = [], 0
    for index in range(min(page.count_chars(), 5000)):
        character = chr(raw.FPDFText_GetUnicode(page, index))
        size = size if character.isspace() else _type_size(page, index)
        characters.append((size, character))
    return [(size, "".join(item[1] for item in run)) for size, run in groupby(characters, key=lambda item: item[0])]


def _type_size(page: pdfium.PdfTextPage, index: int) -> int:
    """Zero for turned text, such as a watermark or the stamp in a preprint's margin."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page, index, matrix)
    upright = math.isclose(matrix.b, 0, abs_tol=0.01)
    return round(float(raw.FPDFText_GetFontSize(page, index) * abs(matrix.d))) if upright else 0


if __name__ == "__main__":
    serve(parse)
