"""A `.at` file as it was written, before any of it is given a meaning."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Arrow:
    source: str
    target: str
    line: int
    attributes: tuple[str, ...] = ()  # Such as `when a.b == c` and `max 2`.
    on_error: bool = False


@dataclass
class Entry:
    """A field (`key: values`), or a block (`key values { entries }`). Lists and choices are flattened to values."""

    key: str
    line: int
    values: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)  # Of a `flow` block.
    body: str | None = None  # Of a `prompt` block.

    @property
    def text(self) -> str:
        return " ".join(self.values)

    def every(self, *keys: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.key in keys]

    def __getitem__(self, key: str) -> Entry:
        """One that was not given is empty, and stands at this block's line."""
        return next((entry for entry in self.entries if entry.key == key), Entry(key, self.line))

    def __contains__(self, key: str) -> bool:
        return any(entry.key == key for entry in self.entries)
