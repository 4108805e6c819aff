"""The real commands on usual inputs and on ten times as much: CPU seconds, start-up included.

Runs are offline, so that all of the time is the product's own.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from tests.benchmarks.world import page
from tests.benchmarks.writers import FACT, remark
from tests.support.documents import pdf_bytes
from tests.support.shell import Shell

VERSIONS = """
from pipeline.actions.editing import edit_artifact
from pipeline.actions.permissions import operator
from pipeline.models import Run
text = Run.objects.get(pk=1).deliverable().text
for number in range({count}):
    edit_artifact(1, "final.md", f"{{text}}\\nMy thought number {{number}}.", replaces=None, by=operator())
"""


def timed(shell, *arguments):
    command = [shell.command, *map(str, arguments)]
    process = subprocess.Popen(
        command, cwd=shell.folder, env=shell.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, said.decode()
    return round(usage.ru_utime + usage.ru_stime, 1)


def words_of(number):
    return " ".join(re.findall(r"<p>(.*?)</p>", page(number)))


def write_sources(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:03}.html").write_text(page(number))


def write_draft(file, words, sources):
    rng, paragraphs = random.Random(0), ["# Grid batteries"]
    while sum(len(paragraph.split()) for paragraph in paragraphs) < words:
        number = rng.randrange(sources)
        quoted = rng.choice(list(FACT.finditer(words_of(number))))[0].rpartition(". ")[2]
        paragraphs.append(f"> {quoted} [S{number + 1}]")
    file.write_text("\n\n".join(paragraphs) + f"\n\n## {remark(rng)}\n")


def write_pdfs(folder, count):
    """Each has about 300 pages and 140,000 words, and is padded to 5 MB, as its pictures would."""
    folder.mkdir()
    for number in range(count):
        lines = textwrap.wrap(" ".join(words_of(1000 * number + each) for each in range(62)), 70)
        pdf = pdf_bytes([lines[start : start + 42] for start in range(0, len(lines), 42)])
        body, marker, end = pdf.rpartition(b"startxref")
        (folder / f"{number}.pdf").write_bytes(body + b"%" + b"x" * (5_000_000 - len(pdf)) + b"\n" + marker + end)


def measure(scale):
    with tempfile.TemporaryDirectory() as place:
        shell = Shell(folder := Path(place))
        shell("runs")
        write_sources(folder / "sources", 30 * scale)
        write_draft(folder / "draft.md", 2000 * scale, 30 * scale)
        write_pdfs(folder / "pdfs", scale)
        offline = ["Grid battery costs", "--offline", "--no-web"]
        jobs = {"start-up": timed(shell, "runs")}
        jobs["editorial"] = timed(
            shell, "write", *offline, "--flow", "editorial", "--draft", "draft.md", "--source", "sources"
        )
        jobs["publish-run"] = timed(shell, "publish-run", 1)
        shell.python(VERSIONS.format(count=10 * scale))
        jobs["edit"] = timed(shell, "edit", 1, "final.md", "--file", "draft.md")
        jobs["export"] = timed(shell, "export", 1, "exported")
        jobs["research-blog"] = timed(shell, "write", *offline, "--source", "sources")
        jobs["pdfs"] = timed(shell, "write", *offline, "--source", "pdfs", "--set", "min_sources=1")
        return jobs


if __name__ == "__main__":
    print(json.dumps({f"x{scale}": measure(scale) for scale in map(int, sys.argv[1:] or [1, 10])}))
