"""Strings written so that MDX shows them as they are, with or without remark-gfm and remark-math."""

import re
from urllib.parse import quote

_ENTITY_START = r"&(?=#?\w+;)"
_MARKUP = re.compile(
    "|".join(
        [
            r"[\\`*\[\]{}<~$|]",
            r"(?<![^\W_])_|_(?![^\W_])",  # An underscore is harmless within a word.
            _ENTITY_START,
            r"!\Z",  # It would make an image of a link that follows.
            # GFM's address scanner swallows the next backslash. Escaped, an address still becomes a link.
            r":(?=//)|(?<=www)\.|@",
        ]
    ),
    re.IGNORECASE,
)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*(?=:)", re.IGNORECASE)


def text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"[\x00-\x1f\u2028\u2029]", " ", words))


def line_start(line: str) -> str:
    """Keep a line of inline MDX from opening a block, or a JavaScript module."""
    if line.startswith(("import", "export")):
        return f"&#{ord(line[0])};{line[1:]}"
    return re.sub(r"^(?:[0-9]+(?=[.)](?: |$))|(?=[#>+=:-]))", r"\g<0>\\", line, count=1)


def safe_url(url: str) -> str:
    """The address, or "" unless it is http, https, mailto or relative."""
    url = quote(url.strip(), safe="%/:?#@!$&'()*+,;=", errors="replace")
    scheme = _SCHEME.match(url)
    return "" if scheme and scheme[0].lower() not in ("http", "https", "mailto") else url


def destination(url: str) -> str:
    return re.sub(rf"[()]|{_ENTITY_START}", r"\\\g<0>", safe_url(url))


def code_span(code: str) -> str:
    ticks = _more_backticks_than(code, at_least=1)
    loses_an_edge = code[0] == "`" or code[-1] == "`" or (code[0] == code[-1] == " " and code.strip(" "))
    return f"{ticks} {code} {ticks}" if loses_an_edge else f"{ticks}{code}{ticks}"


def code_block(code: str, info: str = "") -> str:
    # Only the language is kept: some sites evaluate what follows it.
    language = re.split(r"[^\w+#.-]", info.strip(), maxsplit=1)[0].replace("mdx-code-block", "mdx")
    # Docusaurus unwraps and runs a fence with this label, even one that is quoted within another fence.
    code = re.sub(r"mdx-code-block$", r"\g<0> ", code.removesuffix("\n"), flags=re.MULTILINE)
    fence = _more_backticks_than(code, at_least=3)
    return f"{fence}{language}\n{code}\n{fence}"


def _more_backticks_than(code: str, *, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", code))])
