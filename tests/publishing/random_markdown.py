"""Seeded Markdown that is thick with whatever MDX, GFM or remark-math treats as syntax."""

import random

LINE_STARTS = [
    *[""] * 12,
    *["# ", "### ", "> ", "> > ", "- ", "- ", "* ", "+ ", "1. ", "2) ", "7. ", "- - ", "- 3. ", "- > ", "> - "],
    *["  ", "  - ", "   1. ", "  5. ", "    ", "\t", "- [x] ", "[^a]: ", "[^b]: ", "import ", "export ", "| ", ":::"],
]
WHOLE_LINES = [
    *[""] * 12,
    *["```", "````js", "~~~", "    ```", "- ```", "  ```", "> ```", "---", "===", "-", "1.", ">", "$$", "<!--", "-->"],
    *["| a | b |\n|---|:-:|", "a | b\n-|-", "[r]: https://example.com/r", "```mdx-code-block", "- - 2. ```"],
]
PIECES = [
    *[" "] * 12,
    *"{}<>[]()*_`~$|\\!#&@:.\"'-+=^",
    *["**", "***", "__", "~~", "``", "$$", "\\|", "\\\\", "\\`", "\\$", "  ", "\t", "\u00a0", "\u2028", "日本", "😀"],
    *[
        "{6 * 7}",
        "`{x}`",
        "`a|{b}`",
        "`]: <c`",
        "<T>",
        "</b>",
        "<br>",
        "<!-- c -->",
        "&#123;",
        "&#10;",
        "&amp;",
        "$x^{2}$",
    ],
    *["www.", "www.example.com/", "https://example.com/", "a@example.com", "<https://example.com/{a}>", "](u)", "]("],
    *[
        "[l](/a_(b) 't{')",
        "![i](p.png)",
        "[j](javascript:x)",
        "[r]",
        "[^a]",
        "[^b]",
        "[S1]",
        "[S2, S1]",
        "*e*",
        "**s**",
    ],
]


def random_markdown(seed):
    chance = random.Random(seed)
    return "\n".join(_line(chance) for _ in range(chance.randint(1, 12)))


def _line(chance):
    if chance.random() < 0.35:
        return chance.choice(WHOLE_LINES)
    pieces = (chance.choice(PIECES) if chance.random() < 0.75 else f"w{chance.randrange(1000):03}w" for _ in range(12))
    return chance.choice(LINE_STARTS) + "".join(list(pieces)[: chance.randint(1, 12)])
