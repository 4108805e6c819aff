from io import BytesIO
from zipfile import BadZipFile, ZipFile

from pipeline.web.readers import markup
from pipeline.web.readers.isolation import parse_apart
from pipeline.web.readers.reading import MB, Reading, Refusal

MAX_UNPACKED_BYTES = 30 * MB
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


def read(data: bytes, content_type: str) -> Reading:
    _check_archive(data)
    docx = parse_apart("pipeline.web.readers.docx_process", data)
    tree = markup.parse(docx["html"])
    body = markup.visible_text(tree)
    titles = [docx["title"], markup.first_heading(tree)]
    return Reading("\n".join([body, *docx["margins"]]), body, titles=titles, author=docx["author"])


def _check_archive(data: bytes) -> None:
    if data.startswith(_OFFICE_CONTAINER):
        raise Refusal("it is locked with a password, or is an old .doc file. Save it as DOCX without a password.")
    try:
        parts = ZipFile(BytesIO(data)).infolist()
    except BadZipFile, ValueError, NotImplementedError:
        raise Refusal("it is damaged, or is not a Word document. Save it again as DOCX.") from None
    # The stated sizes can be trusted: `zipfile` unpacks no more than that. Pictures are never unpacked.
    if sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))) > MAX_UNPACKED_BYTES:
        raise Refusal(f"its text unpacks to over the limit of {MAX_UNPACKED_BYTES // MB} MB. Split it.")
