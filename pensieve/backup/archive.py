"""The format: gzipped JSON lines. A header, then each table's heading and its rows as arrays, then an ending."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO, Any, Literal

from pydantic import BaseModel, ValidationError

from pipeline.errors import BadInput

OPENING = b'{"format":"pensieve-backup",'
VERSION = 1
MAX_LINE = 2**29  # Far above any real row. A line is read whole, so one without an end must not fill the memory.

Row = list[Any]


class Header(BaseModel):
    format: Literal["pensieve-backup"] = "pensieve-backup"
    version: int = VERSION
    release: str
    created_at: datetime
    migrations: list[tuple[str, str]]


class Heading(BaseModel):
    table: str
    columns: list[str]


class Ending(BaseModel):
    rows: dict[str, int]


def write(file: IO[bytes], header: Header, tables: Iterable[tuple[Heading, Iterable[Row]]]) -> dict[str, int]:
    counts = {}
    with gzip.GzipFile("", "wb", 3, file) as packed:
        packed.write(f"{header.model_dump_json()}\n".encode())
        for heading, rows in tables:
            packed.write(f"{heading.model_dump_json()}\n".encode())
            counts[heading.table] = 0
            for row in rows:
                packed.write(f"{json.dumps(row, separators=(',', ':'))}\n".encode())
                counts[heading.table] += 1
        packed.write(f"{Ending(rows=counts).model_dump_json()}\n".encode())
    return counts


class Reader:
    """Reads as it goes, so an archive is known to be whole only once `tables` has ended."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        self.counts: dict[str, int] = {}
        self._packed = gzip.GzipFile("", "rb", fileobj=file)
        self.header = self._header()
        self._line = self._read_line()

    def tables(self) -> Iterator[tuple[Heading, Iterator[Row]]]:
        try:
            while self._line.startswith(b'{"table":'):
                heading = Heading.model_validate_json(self._line)
                yield heading, self._rows(heading)
            # Reading on to the end is what makes gzip compare its checksum.
            if Ending.model_validate_json(self._line).rows != self.counts or self._read_line():
                raise self.damaged()
        except ValidationError:
            raise self.damaged() from None

    def read_to_the_end(self) -> None:
        while self._read_line():
            pass

    def damaged(self) -> BadInput:
        return BadInput(f"{self.name} is cut short or damaged, so nothing was restored. Use another copy.")

    def _header(self) -> Header:
        foreign = BadInput(f"{self.name} is not a Pensieve backup. Give a file as `pensieve backup` wrote it.")
        try:
            if self._packed.read(len(OPENING)) != OPENING:
                raise foreign
            fields = json.loads(OPENING + self._read_line())
            if fields.get("version") != VERSION:
                raise BadInput(f"{self.name} is from a later release of Pensieve. Upgrade this one.")
            return Header.model_validate(fields)
        except gzip.BadGzipFile:
            raise foreign from None
        except EOFError, zlib.error, ValueError:
            raise self.damaged() from None

    def _rows(self, heading: Heading) -> Iterator[Row]:
        self.counts[heading.table] = 0
        while (line := self._read_line()).startswith(b"["):
            self.counts[heading.table] += 1
            try:
                yield json.loads(line)
            except ValueError:
                raise self.damaged() from None
        self._line = line

    def _read_line(self) -> bytes:
        try:
            return self._packed.readline(MAX_LINE)
        except gzip.BadGzipFile, EOFError, zlib.error:
            raise self.damaged() from None
