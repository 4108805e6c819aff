"""Our own work in a check of 100 claims over 30 web sources, one of them a 300-page PDF.

python -m tests.benchmarks.audit [CLAIMS SOURCES]

`cpu_s` is all that the process and its PDF reader use from the start of the run to its result: fetching, reading,
choosing evidence, the SDK, the rules and the database. Imports come before it. The servers are in another process.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from spellchecker import SpellChecker

from tests.support.documents import pdf_bytes
from tests.support.loopback import Response
from tests.support.model_server import ModelServer
from tests.support.shell import Shell
from tests.support.staff import in_own_words, verdicts
from tests.support.web_server import WebServer, article_html

PAGES, LINES_A_PAGE, WORDS_A_LINE = 300, 40, 12
SENTENCES_A_WEB_PAGE = 75  # About 1,500 words.
MEASURE = """
import json, os, time
from pathlib import Path
from pipeline.actions.checking import start_check
from pipeline.actions.permissions import operator
from pipeline.agents.services import Services
from pipeline.engine.driver import Driver
from pipeline.engine.leases import claim
from pipeline.models import Call, Run
from pipeline.reports.result import CheckOut

services = Services.from_settings()
services.model.warm_up()
before, started = os.times(), time.monotonic()
run = start_check(Path({article!r}).read_text(), by=operator())
with Driver(services) as driver:
    driver.start(run.pk, claim(run.pk)).result()
result = CheckOut.of(Run.objects.get())
used = [now - then for now, then in zip(os.times(), before)]
spent = Call.objects.spending()
print(json.dumps(dict(
    cpu_s=round(sum(used[:4]), 2), of_which_pdf_reader_s=round(sum(used[2:4]), 2),
    wall_s=round(time.monotonic() - started, 2), claims=result.counts["claims"], supported=result.counts["supported"],
    sources=len(result.sources), calls=spent.calls, input_tokens=spent.input_tokens, output_tokens=spent.output_tokens,
)))
"""


def sentences(count, draw, vocabulary):
    """English words as often as English has them, and a figure in every third sentence."""
    words, weights = vocabulary
    drawn = draw.choices(words, weights, k=20 * count)
    drawn[9::60] = [str(draw.randrange(11, 999)) for _ in drawn[9::60]]
    drawn[19::20] = draw.choices([word for word in words if len(word) > 5], k=count)  # No abbreviation ends one.
    return [f"{' '.join(drawn[at : at + 20]).capitalize()}." for at in range(0, len(drawn), 20)]


def as_pdf(texts):
    words = " ".join(texts).split()
    lines = [" ".join(words[start : start + WORDS_A_LINE]) for start in range(0, len(words), WORDS_A_LINE)]
    pages = [lines[start : start + LINES_A_PAGE] for start in range(0, len(lines), LINES_A_PAGE)]
    return Response(pdf_bytes(pages, title="The long report"), headers={"content-type": "application/pdf"})


def as_page(number, texts):
    return article_html(f"Report {number}", [" ".join(texts[at : at + 4]) for at in range(0, len(texts), 4)])


def main(claims=100, sources=30):
    draw = random.Random(1)
    common = SpellChecker().word_frequency.dictionary.most_common(20_000)
    vocabulary = tuple(zip(*((word, count) for word, count in common if word.isalpha()), strict=True))
    texts = [sentences(PAGES * LINES_A_PAGE * WORDS_A_LINE // 20, draw, vocabulary)]
    texts += [sentences(SENTENCES_A_WEB_PAGE, draw, vocabulary) for _ in range(sources - 1)]
    pages = {f"/{number}": as_page(number, each) if number else as_pdf(each) for number, each in enumerate(texts)}
    with tempfile.TemporaryDirectory() as folder, WebServer(pages) as web, ModelServer(verdicts) as model:
        cited = [number % sources if number < 0.9 * claims else 0 for number in range(claims)]
        told = [f"{in_own_words(draw.choice(texts[number])[:-1])} [[1]]({web.url}/{number})." for number in cited]
        article = Path(folder) / "article.md"
        article.write_text("\n\n".join(" ".join(told[at : at + 4]) for at in range(0, claims, 4)))
        shell = Shell(Path(folder))
        shell.use_claude(model)
        print(json.dumps(json.loads(shell.python(MEASURE.format(article=str(article))))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
