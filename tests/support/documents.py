"""Small PDF and Word files, built in code."""

from io import BytesIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_FONT = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
_LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>]"


def pdf_bytes(pages, *, title="", author="", heading="", locked=False):
    """Each page is a list of lines; an empty one is a page with no text. `heading` is set large on the first."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 612 792]"
        f" /Resources << /Font << /F {_FONT} >> >> >>",
        f"<< /Title {_pdf_string(title)} /Author {_pdf_string(author)} >>",
    ]
    for number, lines in enumerate(pages):
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {5 + 2 * number} 0 R >>")
        objects.append(_pdf_page(lines, heading if number == 0 else ""))
    return _pdf_file(objects, _LOCK if locked else "")


def _pdf_string(text):
    return f"<{text.encode('cp1252').hex()}>"


def _pdf_page(lines, heading):
    shown = " ".join(f"{_pdf_string(line)} '" for line in lines)
    content = f"BT 72 740 Td 14 TL /F 20 Tf {_pdf_string(heading)} Tj T* /F 10 Tf {shown} ET"
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def _pdf_file(objects, trailer):
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"<< /Size {size} /Root 1 0 R /Info 3 0 R {trailer} >>"
    return f"{body}xref\n0 {size}\n{table}trailer\n{trailer}\nstartxref\n{len(body)}\n%%EOF\n".encode()


def docx_bytes(blocks, *, title="", author="", footnotes=(), footer=""):
    """A block is a paragraph's text, a table as a list of rows, or WordprocessingML. Footnotes count from 1."""
    notes = "".join(f'<w:footnote w:id="{n}">{_block(note)}</w:footnote>' for n, note in enumerate(footnotes, 1))
    body = "".join(map(_block, blocks))
    parts = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
        "word/document.xml": f'<w:document {_WORD} xmlns:r="{_RELATIONS}"><w:body>{body}</w:body></w:document>',
        "word/footnotes.xml": f"<w:footnotes {_WORD}>{notes}</w:footnotes>",
        "word/footer1.xml": f"<w:ftr {_WORD}>{_block(footer)}</w:ftr>",
        "docProps/core.xml": '<coreProperties xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<dc:title>{escape(title)}</dc:title><dc:creator>{escape(author)}</dc:creator></coreProperties>",
    }
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def docx_run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def docx_heading(text):
    return f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{docx_run(text)}</w:p>'


def _block(block):
    if isinstance(block, list):
        rows = ("".join(f"<w:tc>{_block(cell)}</w:tc>" for cell in row) for row in block)
        return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    return block if block.startswith("<w:") else f"<w:p>{docx_run(block)}</w:p>"
