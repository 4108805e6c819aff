"""The text of an HTML tree, one block to a line. Markdown and DOCX are read by way of HTML too."""

import re
from collections.abc import Iterator

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import ElementNode, HTMLTree, Node

from pipeline.web.readers.reading import one_line
from pipeline.web.readers.wrapping import unwrap

_LINKS_BACK_FROM_NOTES = 'a.footnote-backref, a[href^="#footnote-ref-"], a[href^="#endnote-ref-"], a.headerlink'
_BREAKS_IN_A_BLOCK = ":is(p, li, h1, h2, h3) > br, :is(p, li, h1, h2, h3) > * > br"
_BLOCKS_IN_A_DATA_ROW = 12


def parse(html: str) -> HTMLTree:
    tree = HTMLTree.parse(html)
    for link in select(tree, _LINKS_BACK_FROM_NOTES):
        link.remove()
    _set_off_superscripts(tree)
    _join_broken_lines(tree)
    _keep_labels(tree)
    _flatten_rows(tree)
    return tree


def select(tree: HTMLTree, selector: str) -> Iterator[ElementNode]:
    # Iterating over the library's own list takes quadratic time.
    return iter(tree.document.query_selector_all(selector).values() if tree.document else [])


def visible_text(tree: HTMLTree) -> str:
    return extract_plain_text(tree, list_bullets=False, alt_texts=False, noscript=True)


def main_text(tree: HTMLTree) -> str:
    return extract_plain_text(tree, list_bullets=False, alt_texts=False, main_content=True, comments=False)


def first_heading(tree: HTMLTree) -> str:
    heading = next(select(tree, "h1"), None) or next(select(tree, "h2, h3"), None)
    return heading.text or "" if heading else ""


def _set_off_superscripts(tree: HTMLTree) -> None:
    """Run together, 10<sup>6</sup> would read as 106, and a footnote's number as one more digit."""
    for raised in select(tree, "sup"):
        if re.match(r"[-−]?\d", text := (raised.text or "").strip()):
            is_note = raised.query_selector("a") or (raised.parent and raised.parent.tag == "a")
            raised.text = f"[{text}]" if is_note else f"^{text}"


def _join_broken_lines(tree: HTMLTree) -> None:
    for line_break in [br for br in select(tree, _BREAKS_IN_A_BLOCK) if not _is_doubled(br)]:
        if space := tree.create_text_node(" "):
            line_break.replace_with(space)
    for block in select(tree, "pre"):
        if not block.query_selector("code, br, div"):
            block.text = "\n".join(unwrap(block.text or ""))


def _is_doubled(line_break: Node) -> bool:
    after = line_break.next
    if after and after.tag == "#text" and not (after.text or "").strip():
        after = after.next
    return bool(after and after.tag == "br")


def _keep_labels(tree: HTMLTree) -> None:
    """The extractor drops the button that holds an accordion's heading, and runs a summary into its details."""
    for label in select(tree, "summary, :is(h2, h3, h4, dt) > button"):
        _replace_with_line(tree, label, label.text or "")


def _flatten_rows(tree: HTMLTree) -> None:
    for row in select(tree, "tr"):
        lays_out_the_page = row.query_selector("table, h1, h2, h3, pre")
        if not lays_out_the_page and len(row.query_selector_all("p + p, br")) < _BLOCKS_IN_A_DATA_ROW:
            cells = [_cell_text(cell) for cell in row.children.values()]
            _replace_with_line(tree, row, " | ".join(cells) if any(cells) else "")


def _cell_text(cell: ElementNode) -> str:
    return one_line(visible_text(HTMLTree.parse(cell.html)) if cell.first_element_child else cell.text or "")


def _replace_with_line(tree: HTMLTree, element: ElementNode, text: str) -> None:
    if line := tree.create_element("p"):
        line.text = text
        element.replace_with(line)
