"""Careful changes to a site's folder."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from publishing.errors import SiteError
from publishing.site import Site

LOCK_WAIT_SECONDS = 600


@contextmanager
def locked(site: Site) -> Iterator[None]:
    """One thread or process at a time. The lock lies outside the site, whose folder is often a repository."""
    name = hashlib.sha256(os.fsencode(site.root.resolve())).hexdigest()[:24]
    lock = FileLock(Path(tempfile.gettempdir(), f"pensieve-{name}.lock"), timeout=LOCK_WAIT_SECONDS, mode=0o666)
    try:
        lock.acquire()
    except Timeout:
        raise SiteError(f"Another process is still publishing to {site.root}. Try again when it ends.") from None
    except OSError as error:
        raise SiteError(f"Cannot lock {lock.lock_file}: {error.strerror}. Let this user write to it.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def using(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SiteError(
            f"Cannot write to {folder}: {error.strerror}. Make it a folder that this user can read and write, "
            "or set PENSIEVE_SITE_DIR to another, then try again."
        ) from None


def replace_file(file: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never a part. Call it under the lock."""
    file = file.resolve()
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.tmp")  # A fixed name, so that a repeat clears what a crash left.
    try:
        draft.unlink(missing_ok=True)
        _write_through(draft, content)
        with suppress(FileNotFoundError):
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _write_through(file: Path, content: bytes) -> None:
    with file.open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
