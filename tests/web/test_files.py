import pytest

from pipeline.errors import BadInput
from pipeline.web.documents import MAX_FILE_BYTES, Unreadable, files_in, read_document, read_file


def test_a_folder_gives_its_documents_in_order(tmp_path):
    documents = ["GPL-3", "a/NOTES.TXT", "a/old.doc", "b.md"]
    for name in [*documents, ".env", ".git/config", "a/~$memo.docx", "b.md~", "logo.svg", "photo.JPG"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Words.")
    (tmp_path / "program").write_bytes(b"\x7fELF\0\0")
    (tmp_path / "a/loop").symlink_to(tmp_path)

    assert files_in(tmp_path) == [tmp_path / name for name in documents]
    assert files_in(tmp_path / "photo.JPG") == [tmp_path / "photo.JPG"]


def test_a_missing_path_or_a_folder_with_no_documents_is_bad_input(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        files_in(tmp_path / "gone")
    with pytest.raises(BadInput, match="holds no documents"):
        files_in(tmp_path)
    with pytest.raises(Unreadable, match=r"^gone\.txt cannot be read: No such file"):
        read_file(tmp_path / "gone.txt")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)

    with pytest.raises(Unreadable, match="over the limit of 50 MB"):
        read_file(tmp_path / "huge.pdf")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.md", b" \n\n", "empty"),
        ("a.html", b"<script>render()</script>", "empty"),
        ("a.txt", bytes(range(256)), "binary"),
        ("a.xlsx", b"PK\x03\x04", r"\.xlsx files are not supported"),
        ("a.txt", b"{\\rtf1 Words}", "RTF files are not supported"),
        pytest.param("a.txt", b"a" * 10_000_001, "over the limit of 10 MB", id="long"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(name, data, cause):
    with pytest.raises(Unreadable, match=f"^{name} cannot be read: .*{cause}"):
        read_document(data, name=f"/private/{name}")
