import pytest

from pipeline.web.documents import Unreadable, read_document
from pipeline.web.readers import isolation
from tests.support.documents import docx_bytes, docx_heading, docx_run, pdf_bytes


def test_every_page_of_a_pdf_is_read():
    pages = [[f"Fact number {number} stands here."] for number in range(120)]

    document = read_document(pdf_bytes(pages, title="Facts", author="Ann Lee"), name="download")

    assert (document.kind, document.title, document.author) == ("pdf", "Facts", "Ann Lee")
    assert document.text.split("\n") == [line for page in pages for line in page]


def test_a_pdf_sentence_is_whole_across_lines_hyphens_and_pages():
    first = [
        "Annual report",
        "The well-known fee rose.",
        "The council said that the well-",
        "known charge was an impor-",
    ]
    second = ["Annual report", "tant source of income since COVID-", "19 and that it would be reconsid-", "ered."]

    document = read_document(pdf_bytes([[*first, "Page 1"], [*second, "Page 2"]]), name="report.pdf")

    assert (
        "The council said that the well-known charge was an important source of income since COVID-19"
        " and that it would be reconsidered."
    ) in document.main_text
    assert "Annual report" in document.text
    assert "Annual report" not in document.main_text


@pytest.mark.parametrize(
    ("details", "title"),
    [
        ({"title": "Microsoft Word - draft3.doc", "heading": "Fees in 2024"}, "Fees in 2024"),
        ({"title": "C:\\Users\\ann\\fees"}, "report"),
    ],
)
def test_a_pdf_without_a_real_title_takes_its_heading_or_its_name(details, title):
    data = pdf_bytes([["The council raised the fee in March."]], **details)

    assert read_document(data, name="papers/report.pdf").title == title


def test_a_word_document_keeps_tables_links_footnotes_and_footers():
    link = f'<w:hyperlink w:anchor="a">{docx_run("the minutes")}</w:hyperlink>'
    sentence = f'<w:p>{docx_run("See ")}{link}<w:r><w:footnoteReference w:id="1"/></w:r></w:p>'
    blocks = [docx_heading("Fees"), sentence, [["Year", "Fee"], ["2024", "£5"]]]

    document = read_document(docx_bytes(blocks, author="Ann", footnotes=["Of 5 March."], footer="Draft"), name="a.docx")

    assert (document.kind, document.title, document.author) == ("docx", "Fees", "Ann")
    assert document.text == "Fees\nSee the minutes[1]\nYear | Fee\n2024 | £5\nOf 5 March.\nDraft"


@pytest.mark.parametrize(
    ("name", "build", "cause"),
    [
        ("a.pdf", lambda: pdf_bytes([[], []]), "scanned"),
        ("a.pdf", lambda: pdf_bytes([["Secret."]], locked=True), "locked"),
        ("a.pdf", lambda: pdf_bytes([["Cut short."]])[:60], "damaged"),
        ("a.pdf", lambda: pdf_bytes([[]] * 2001), "2001 pages are over the limit"),
        ("a.docx", lambda: docx_bytes([]), "empty"),
        ("a.docx", lambda: b"not a zip", "damaged"),
        ("a.docx", lambda: docx_bytes(["<w:p>"]), "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "locked"),
        ("a.docx", lambda: docx_bytes(["a" * 31_000_000]), "unpacks to over the limit"),
    ],
)
def test_a_file_that_gives_no_text_is_refused_with_the_cause(name, build, cause):
    with pytest.raises(Unreadable, match=f"^{name} cannot be read: .*{cause}"):
        read_document(build(), name=name)


def test_a_parser_that_outlasts_its_time_is_stopped(monkeypatch):
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.001)

    with pytest.raises(Unreadable, match="took over"):
        read_document(pdf_bytes([["Text."]]), name="a.pdf")


def test_a_module_in_the_working_folder_does_not_shadow_the_parser(tmp_path, monkeypatch):
    (tmp_path / "pipeline.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)

    assert read_document(pdf_bytes([["Text."]]), name="a.pdf").text == "Text."
