"""CPU time of each reader on texts made to be slow, under a cap on memory and time.

python -m tests.benchmarks.hostile [CHARACTERS [READER...]]
"""

import json
import os
import resource
import signal
import sys

MEMORY, SECONDS = 2 * 2**30, 30
PARAGRAPH = 95_000  # Just within the limit.
UNITS = [
    *("[", "![", "[a](", "[^a]", "[S1]", "[1-50]", "[a](b) C. ", "*a ", "`a``", "<!--", "$a ", "“a ", "\\", "{", " "),
    *("1", "1:", "A 1%. ", "A a.\n", "a\n\n", "- a\n", "|a", "www.a.", "あ"),
]


class TooSlow(BaseException):
    pass


def readers():
    from pipeline.admin.runs.diffs import compare
    from pipeline.citations.audit import audit
    from pipeline.citations.matching import judge_by_wording
    from pipeline.library.sentences import split_sentences
    from pipeline.web.documents import read_document
    from publishing.article import Article
    from publishing.mdx import article_body

    return {
        "mdx": lambda text: article_body(Article(title="A title", body=text)),
        "audit": lambda text: audit(text, {}, judge_by_wording),
        "sentences": split_sentences,
        "diff": lambda text: compare(text, text.replace("a", "b")),
        "source": lambda text: read_document(text.encode(), name="a.md"),
    }


def text_of(unit, characters):
    count = min(PARAGRAPH // len(unit), 2000 if "[" in unit else PARAGRAPH)  # Likewise.
    paragraph = f"x {unit * count}x\n\n"
    text = (paragraph * (10 if "[" in unit else characters // len(paragraph) + 1))[:characters]
    return "\n".join(text.split("\n")[:50_000])


def timed(read, text):
    from pipeline.errors import BadInput
    from publishing.errors import BadArticle

    start = _cpu()
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        read(text)
    except BadArticle, BadInput:
        pass
    except TooSlow, MemoryError:
        return float(SECONDS)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return round(_cpu() - start, 2)


def _cpu():
    """With that of a process that parsed apart."""
    return sum(os.times()[:4])


def give_up(*_):
    raise TooSlow


def main(characters="1000000", *names):
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, give_up)
    worst = {}
    for name, read in readers().items():
        if name in names or not names:
            for unit in UNITS:
                seconds = timed(read, text_of(unit, int(characters)))
                print(f"{name} {unit!r} {seconds} s", flush=True)
                worst[name] = max(seconds, worst.get(name, 0))
    print(json.dumps({"characters": int(characters), "shapes": len(UNITS), "cap": SECONDS, "worst_seconds": worst}))


if __name__ == "__main__":
    main(*sys.argv[1:])
