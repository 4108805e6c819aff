"""Some models and gateways write their reasoning into the text, before the answer."""

import re

TAGS = {f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning")} | {"[think]": "[/think]"}
OPENING_BLOCK = re.compile(
    "|".join(rf"\s*{re.escape(start)}.*?(?:{re.escape(end)}\s*|\Z)" for start, end in TAGS.items()),
    re.DOTALL | re.IGNORECASE,
)
# Where the chat template opens the tag, the reply only closes it.
LONE_END = re.compile(r"^</think>[ \t]*(?:\n\s*|\Z)", re.MULTILINE)


def without_reasoning(text: str) -> str:
    """A tag further on belongs to the answer, which may well be an article about such tags."""
    answer = text
    while block := OPENING_BLOCK.match(answer):
        answer = answer[block.end() :]
    end = LONE_END.search(text) if answer == text else None
    if end and not re.search(r"<think>|```|~~~", text[: end.start()]):
        return text[end.end() :]
    return answer


def answer_so_far(text: str) -> str:
    """For a reply still on its way, which may stop halfway through a tag."""
    answer = without_reasoning(text)
    start = answer.lstrip()[:20].lower()
    return "" if any(tag.startswith(start) for tag in TAGS) else answer
