"""Memory's Markdown files on this machine's disk."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from memory.bundles import is_wanted, refuse_too_much, zipped
from pipeline.errors import BadInput


def write_files(files: Mapping[str, str], target: Path) -> None:
    """Never over anything, since an earlier export may hold edits."""
    try:
        if target.is_file() or (target.is_dir() and any(target.iterdir())):
            raise BadInput(f"{target} exists already. Name a new folder or file.")
        is_archive = target.suffix.lower() == ".zip"
        contents = {target: zipped(files)} if is_archive else {target / name: files[name].encode() for name in files}
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from None


def read_files(paths: Iterable[Path]) -> Iterator[tuple[str, bytes]]:
    """Each under its whole path, since its folder may tell what it is."""
    try:
        files = list(dict.fromkeys(file for path in paths for file in _files_at(path)))
        refuse_too_much(sum(file.stat().st_size for file in files), len(files))
        yield from ((file.absolute().as_posix(), file.read_bytes()) for file in files)
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if is_wanted(file.relative_to(path).as_posix()) and file.is_file())
