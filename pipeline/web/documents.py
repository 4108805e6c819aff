"""Files and fetched bodies as text that can be searched and quoted."""

import re
from importlib import import_module
from pathlib import Path, PureWindowsPath
from types import ModuleType

from pipeline.errors import BadInput
from pipeline.values import Value
from pipeline.web.readers.kinds import Kind, could_be_a_document, kind_of
from pipeline.web.readers.reading import MB, Reading, Refusal, one_line, tidy

MAX_FILE_BYTES = 50 * MB
_TITLE_LENGTH = 300
_NOT_A_TITLE = re.compile(
    r"""^(\(?(untitled|unknown|anonymous|unspecified)\)?(\ document)?|(word\ )?document\d*)$
    | ^Microsoft\ \w+\ -\ | ^([a-z]:[\\/]|\\\\|~?/\S+/|file:) | ^\S+\.(docx?|pdf|dvi|tex|indd|rtf|odt)$""",
    re.IGNORECASE | re.VERBOSE,
)


class Unreadable(BadInput):
    """A document that gives no text."""


class Document(Value):
    """Each paragraph, heading, list item or table row is one line of `text` and of `main_text`."""

    title: str
    text: str
    main_text: str  # Empty when it would be the same as `text`.
    kind: Kind
    author: str = ""
    publisher: str = ""
    published: str = ""


def read_document(data: bytes, *, name: str, content_type: str = "") -> Document:
    file_name = one_line(PureWindowsPath(name).name)  # This flavour of path knows both kinds of slash.
    try:
        _check_size(len(data))
        kind = kind_of(data, file_name, content_type)
        reading = load_reader(kind).read(data, content_type)
        return _document(reading, kind, file_name)
    except Refusal as refusal:
        raise _unreadable(file_name, refusal) from None


def load_reader(kind: Kind) -> ModuleType:
    """Each brings a parser that is slow to import."""
    return import_module(f"pipeline.web.readers.{kind}")


def read_file(path: Path) -> Document:
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)  # A pipe has no size.
    except OSError as error:
        raise _unreadable(path.name, f"{error.strerror}. Check the path and its permissions.") from None
    except Refusal as refusal:
        raise _unreadable(path.name, refusal) from None
    return read_document(data, name=path.name)


def files_in(path: Path) -> list[Path]:
    """A file itself, or the documents anywhere under a folder, in a stable order."""
    try:
        path.stat()
        files = _documents_under(path) if path.is_dir() else [path]
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist. Give a file, a folder, or a URL that starts with https://.") from None
    except OSError as error:
        raise BadInput(f"{error.filename} cannot be opened: {error.strerror}.") from None
    if not files:
        raise BadInput(f"{path} holds no documents. Pensieve reads HTML, PDF, DOCX, Markdown and text.")
    return files


def _documents_under(folder: Path) -> list[Path]:
    files = []
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$")) or entry.name.endswith("~"):
            continue
        if entry.is_dir() and not entry.is_symlink():
            files += _documents_under(entry)
        elif entry.is_file() and could_be_a_document(entry):
            files.append(entry)
    return files


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(f"it is over the limit of {MAX_FILE_BYTES // MB} MB. Split it into smaller files.")


def _unreadable(name: str, cause: object) -> Unreadable:
    return Unreadable(f"{name} cannot be read: {cause}")


def _document(reading: Reading, kind: Kind, file_name: str) -> Document:
    text, main_text = tidy(reading.text), tidy(reading.main_text)
    if not any(character.isalnum() for character in text):
        raise Refusal("it is empty. Give a document that holds text.")
    return Document(
        title=_title(reading, file_name),
        text=text,
        main_text="" if main_text == text else main_text,
        kind=kind,
        author=one_line(reading.author)[:_TITLE_LENGTH],
        publisher=one_line(reading.publisher)[:_TITLE_LENGTH],
        published=reading.published,
    )


def _title(reading: Reading, file_name: str) -> str:
    for title in map(one_line, reading.titles):
        if title and not _NOT_A_TITLE.search(title):
            return title[:_TITLE_LENGTH]
    # The end of "Apache-2.0" is no extension.
    return re.sub(r"(?<=.)\.[A-Za-z]{1,8}$", "", file_name) or "Untitled"
