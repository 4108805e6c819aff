"""The prose of a file written for some other site: no front matter, components or comments, and every line in place."""

import re
from textwrap import dedent

from pipeline.flows.flow import Flow
from publishing.headers import split_header
from publishing.markdown import parse

_ATTRIBUTES = r"""(?:\s(?:"[^"]{0,2000}"|'[^']{0,2000}'|\{(?:[^{}]|\{[^{}]{0,2000}\}){0,2000}+\}|[^<>"'{]){0,2000}+)?"""
_MARKUP = re.compile(
    rf"""(?P<kept>\\.|(?<!`)(?P<ticks>`++)[^\n]{{1,500}}?(?<!`)(?P=ticks)(?!`))
      | <a(?P<attributes>{_ATTRIBUTES})>(?P<words>(?s:.{{0,1000}}?))</a>
      | (?<=[.,;:)”"])<sup>(?P<number>\d{{1,3}})</sup>
      | <!--(?s:(?!<!--).)*?--> | \{{/\*(?s:(?!\{{/\*).)*?\*/\}}
      | \{{\{{[<%][^{{]{{0,2000}}?[>%]\}}\}} | \{{%[^{{\n]{{0,500}}?%\}}
      | <(?P<element>script|style|pre|code|svg)\b(?s:(?!<(?P=element)\b).)*?</(?P=element)>
      | </?[A-Za-z][\w.-]*+{_ATTRIBUTES}/?>
      | ^(?:import\s(?:[^\n]|\n(?!\n)){{0,1000}}?['"][^'"\n]+['"];?[ \t]*$
           |export\s(?:const|default|function|let|var|\{{)(?:[^\n]|\n(?!\n))*+)
      | ^[ \t]*:::[^\n]*""",
    re.VERBOSE | re.MULTILINE,
)
_HREF = re.compile(r"""\bhref=["']([^"'<>\n]*)["']""")


def audited_text(flow: Flow, text: str) -> str:
    """What a claim's paragraph number counts in. Its line is the same in both."""
    return prose_of(text) if flow.by_anyone else text


def prose_of(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    body = split_header(text)[1]
    lines = ("\n" * (text.count("\n") - body.count("\n")) + body).split("\n")
    return "\n".join(_out_of_components(_without_markup(lines), lines))


def _without_markup(lines: list[str]) -> list[str]:
    fences = _spans(lines, "fence")
    code = {at for start, end in fences for at in range(start, end)}
    prose = _MARKUP.sub(_as_markdown, "\n".join("" if at in code else line for at, line in enumerate(lines)))
    return [lines[at] if at in code else line for at, line in enumerate(prose.split("\n"))]


def _as_markdown(markup: re.Match[str]) -> str:
    if markup["kept"]:
        return markup[0]
    if markup["number"]:
        return f"[{markup['number']}]"
    left = ""
    if markup["words"]:
        words, address = _MARKUP.sub(_as_markdown, markup["words"]), _HREF.search(markup["attributes"])
        left = f"[{words}](<{address[1]}>)" if address else words
    is_a_gap = markup[0].startswith(("<br", "</td", "</th"))
    return left + " " * is_a_gap + "\n" * (markup[0].count("\n") - left.count("\n"))


def _out_of_components(lines: list[str], as_written: list[str]) -> list[str]:
    """Text that is indented within a component would be taken for code, and so go unchecked."""
    for start, end in _spans(lines, "code_block"):
        above = next((at for at in range(start - 1, -1, -1) if as_written[at].strip()), start)
        if not lines[above].strip() or lines[start] != as_written[start]:
            lines[start:end] = dedent("\n".join(lines[start:end])).split("\n")
    return lines


def _spans(lines: list[str], kind: str) -> list[tuple[int, int]]:
    return [node.map for node in parse("\n".join(lines)).walk() if node.type == kind and node.map]
