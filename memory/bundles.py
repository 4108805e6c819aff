"""Memory's files as they travel: as bytes, singly or in a ZIP archive."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from memory.errors import BadMemory

MAX_BYTES = 50_000_000
MAX_FILES = 20_000
SUFFIXES = (".md", ".markdown", ".txt")


def zipped(files: Mapping[str, str]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def unpacked(given: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """The text of each file, and of each Markdown file in each archive, by name."""
    texts: dict[str, str] = {}
    size = 0
    for name, data in (file for each in given for file in _files(*each)):
        refuse_too_much(size := size + len(data), len(texts) + 1)
        if name in texts:
            raise BadMemory(f"Two files are called {name}. Import them one at a time.")
        texts[name] = _decoded(name, data)
    if not texts:
        raise BadMemory("There is no Markdown file to import.")
    return texts


def is_wanted(name: str) -> bool:
    """Whether a file in a folder or an archive is to be read."""
    path = PurePosixPath(name)
    return path.suffix.lower() in SUFFIXES and not any(part.startswith((".", "__MACOSX")) for part in path.parts)


def refuse_too_much(size: int, files: int) -> None:
    if size > MAX_BYTES or files > MAX_FILES:
        raise BadMemory(f"An import may have {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB of text. Divide it.")


def _files(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if name.lower().endswith(SUFFIXES):
        yield name, data
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data if name.lower().endswith(".zip") else b"")) as archive:
            members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
            wanted = {path: member for path, member in members.items() if is_wanted(path)}
            refuse_too_much(sum(member.file_size for member in wanted.values()), len(wanted))
            for path, member in wanted.items():
                with archive.open(member) as file:
                    yield path, file.read(member.file_size)
    except zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError:
        raise BadMemory(f"{name} cannot be read. Give Markdown files, or a ZIP of them with no password.") from None


def _decoded(name: str, data: bytes) -> str:
    if not data:
        raise BadMemory(f"{name} is empty. Save it again, or leave it out.")
    try:
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise BadMemory(f"{name} is not UTF-8 text. Save it again as UTF-8.")
