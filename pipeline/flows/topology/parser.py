"""The grammar of `.at` files.

It is written out by hand because a prompt is raw text up to its balancing brace, which no token of a grammar library
can match, and because each mistake deserves a message of its own.
"""

import re
from itertools import product

from pipeline.flows.topology.scanner import Scanner
from pipeline.flows.topology.tree import Arrow, Entry
from pipeline.flows.validation import MAX_EDGES

MAX_CHARACTERS = 300_000
MAX_DEPTH = 12
MAX_ENTRIES = 5000
MAX_VALUES = 200

KEY = r"\w[\w.?/-]*+"
STRING = r'"([^"\n]*+)"'
WORD = r"""(?![“”‘’'])((?:\$\{\w++\}|\([^()\n]*+\)|[^\s{}\[\](),|"])++)"""
VALUE = f"{STRING}|{WORD}"
NEXT_FIELD = rf'{KEY}[^\S\n]*+(?::(?=[\s"\[{{])|\{{)'
NODE = r"\w++(?:[-.](?!x->|x\[)\w++)*+"
ARROW = r"->|→|(-x(?:\[\w*+\])?->)"


def parse(text: str, origin: str) -> Entry:
    """The file, as a block whose entries are its top-level declarations."""
    if len(text) > MAX_CHARACTERS:
        raise Scanner("", origin).error(f"A .at file may have {MAX_CHARACTERS:,} characters. Shorten it.")
    return _Parser(Scanner(text, origin)).file()


class _Parser:
    def __init__(self, scanner: Scanner) -> None:
        self.scan = scanner
        self.entries_read = 0

    def file(self) -> Entry:
        file = Entry("file", 1)
        while not self.scan.take(r"\Z", across_lines=True):
            if self.scan.take(r"\}", across_lines=True):
                raise self.scan.error("This brace closes nothing. Remove it, or look for a lone '}' in a prompt above.")
            file.entries.append(self.entry(depth=0))
        return file

    def entry(self, depth: int) -> Entry:
        self.scan.skip_lines()
        self.entries_read += 1
        if depth > MAX_DEPTH or self.entries_read > MAX_ENTRIES:
            raise self.scan.error(f"A file may have {MAX_ENTRIES:,} fields, nested {MAX_DEPTH} deep. Simplify it.")
        entry = Entry(self.scan.expect(KEY, "a field such as 'model: sonnet', or a block")[0].lower(), self.scan.line)
        if self.scan.peek(ARROW):
            raise self.scan.error("An arrow belongs in the flow block. Put it inside 'flow { }'.")
        is_field = bool(self.scan.take(":"))
        entry.values = self.field_values() if is_field else self.block_names()
        if self.scan.take(r"\{", across_lines=True):
            self.block(entry, depth)
        elif not is_field and entry.key not in ("import", "include", "use"):
            raise self.scan.error(f"'{entry.key}' needs a colon and a value, or a block in braces.", entry.line)
        self.scan.take(",")
        return entry

    def block_names(self) -> list[str]:
        names = []
        while found := self.scan.take(rf"{STRING}|([\w./-]++)"):
            names.append(_text_of(found))
        if names and self.scan.take(":"):  # The patterns of a topology, which are only tags.
            self.items() if self.scan.take(r"\[") else self.scan.take(KEY)
        return names

    def field_values(self) -> list[str]:
        if self.scan.take(r"\[", across_lines=True):
            return self.items()
        if self.scan.peek(r"\{", across_lines=True):
            return []
        values = [_text_of(self.scan.expect(VALUE, "a value"))]
        while True:
            if self.scan.take(r"\|", across_lines=True):
                self.scan.skip_lines()
            elif self.scan.peek(rf"\n|\Z|[,{{}}]|{NEXT_FIELD}"):
                return values
            self.add(values, self.scan.expect(VALUE, "a value"))

    def items(self) -> list[str]:
        items: list[str] = []
        while not self.scan.take(r"\]", across_lines=True):
            self.scan.skip_lines()
            self.add(items, self.scan.expect(rf"(?!{KEY}:\s)(?:{VALUE})", "an item, or ']' to close the list"))
            self.scan.take(",", across_lines=True)
        return items

    def add(self, values: list[str], value: re.Match[str]) -> None:
        if len(values) == MAX_VALUES:
            raise self.scan.error(f"A list may have {MAX_VALUES} items. Shorten it, or put a long text in quotes.")
        values.append(_text_of(value))

    def block(self, block: Entry, depth: int) -> None:
        if block.key == "prompt":
            block.body = self.scan.prompt()
            return
        while not self.scan.take(r"\}", across_lines=True):
            if self.scan.peek(r"\Z", across_lines=True):
                mend = "Add a '}', or look for a lone '{' in a prompt, which then needs double quotes around it."
                raise self.scan.error(f"The block '{block.key}' is never closed. {mend}", block.line)
            if block.key == "flow":
                self.chain(block.arrows)
            else:
                block.entries.append(self.entry(depth + 1))

    def chain(self, arrows: list[Arrow]) -> None:
        """`a -> [b, c] -> d [attributes]`, where the attributes belong to the last hop."""
        self.scan.skip_lines()
        sources = self.nodes()
        arrow: re.Match[str] | None = self.scan.take(ARROW, across_lines=True) or self.scan.expect(ARROW, "'->'")
        while arrow:
            line, on_error = self.scan.line, bool(arrow[1])
            self.scan.skip_lines()
            targets = self.nodes()
            if len(arrows) + len(sources) * len(targets) > MAX_EDGES:
                raise self.scan.error(f"A flow may have {MAX_EDGES} edges. Simplify it.")
            arrow = self.scan.take(ARROW, across_lines=True)
            attributes = () if arrow else self.attributes()
            arrows += [Arrow(*pair, line, attributes, on_error) for pair in product(sources, targets)]
            sources = targets

    def nodes(self) -> list[str]:
        if not self.scan.take(r"\["):
            return [self.scan.expect(NODE, "the name of a step")[0]]
        if names := self.items():
            return names
        raise self.scan.error("This list is empty. Name the steps in it.")

    def attributes(self) -> tuple[str, ...]:
        found: list[str] = []
        while self.scan.take(r"\[") or self.scan.take(r"\[(?=\s*(?:when|max)\s)", across_lines=True):
            inside = self.scan.expect(r'((?:"[^"\n]*+"|[^\]"{}])*+)\]', "attributes that end in ']'")[1]
            found += filter(None, map(str.strip, re.findall(r'(?:"[^"]*"|[^,"])+', inside)))
        if self.scan.peek(r"(?:when|max)\s(?!\s*->)"):
            raise self.scan.error(
                "Conditions and limits go in brackets, as in [when reviewer.verdict == revise, max 2]."
            )
        self.scan.take("[,;]")
        return tuple(found)


def _text_of(value: re.Match[str]) -> str:
    return value[2] if value[1] is None else value[1]
