"""The check on WiCE: Wikipedia's claims against the pages that they cite, labelled by WiCE's annotators.

Each source is served as a web page, and each claim is a paragraph of an article that links to its page.
"""

import json
import os
import random
import re
from pathlib import Path

import pytest

from memory.words import count_words
from pipeline.actions.checking import start_check
from pipeline.actions.permissions import operator
from pipeline.citations.claims import find_claims
from pipeline.citations.judging import ANSWER_SCHEMA
from pipeline.citations.wording import words_of
from pipeline.library.sentences import split_sentences
from pipeline.models import ClaimCheck
from tests.support.staff import claims_in
from tests.support.web_server import article_html

pytestmark = pytest.mark.corpus


@pytest.fixture(scope="module")
def rows():
    folder = os.environ.get("PENSIEVE_CORPUS")
    if not folder:
        pytest.skip("Set PENSIEVE_CORPUS to the folder that holds claims-dev.jsonl.")
    with (Path(folder) / "claims-dev.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def true_rows(rows):
    return [row for row in rows if row["label"] == "supported"]


@pytest.fixture
def check(newsroom, rows):
    """From (text, row) pairs to the checks of each one's sentences."""
    newsroom.web.pages = {
        f"/{row['id']}": article_html(row["source_title"], row["source_text"].split("\n")) for row in rows
    }
    newsroom.model.usual["Verdicts"] = gullible_judge(rows)
    newsroom.configure("budget.run", "100")

    def check(pairs, *, offline=False):
        escaped = ((re.sub(r"([\\`*_\[\]<>&~{])", r"\\\1", text), row) for text, row in pairs)
        blocks = [f"## Next\n\n{text} [1]({newsroom.web.url}/{row['id']})" for text, row in escaped]
        run = newsroom.drive(start_check("\n\n".join(blocks), by=operator(), offline=offline))
        assert run.status == "completed", run.message
        checks = list(ClaimCheck.objects.filter(stage__run=run))
        return [[each for each in checks if each.paragraph == 2 * number] for number in range(1, len(blocks) + 1)]

    return check


def spelt(text):
    return " ".join(words_of(text))


def sources_shown(asked):
    blocks = re.findall(r"<(S\d+)\b[^>]*>\n(.*?)\n</\1>", asked.prompt, re.DOTALL)
    return {source: dict(re.findall(r"^(\d+) (.*)", text, re.MULTILINE)) for source, text in blocks}


def gullible_judge(rows):
    """Calls everything supported, and points at every gold sentence that it is shown."""
    gold = {spelt(part) for row in rows for each in row["evidence"] for part in split_sentences("\n".join(each))}

    def answer(asked):
        shown = sources_shown(asked)
        pointed = {
            source: [f"{source}:{at}" for at, text in texts.items() if spelt(text) in gold]
            for source, texts in shown.items()
        }
        return {
            "verdicts": [
                {
                    "claim": int(number),
                    "evidence": pointed.get(cited) or [f"{cited}:0"],
                    "note": "",
                    "verdict": "supported",
                }
                for number, cited, _ in claims_in(asked)
            ]
        }

    return answer


def claimed(rows):
    return [(row["claim"], row) for row in rows]


def is_supported(checks):
    return bool(checks) and all(each.verdict == "supported" for each in checks)


def share(name, outcomes):
    outcomes = list(outcomes)
    print(f"\n{name}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})")
    return sum(outcomes) / len(outcomes)


def test_the_judge_is_shown_the_gold_sentences_and_code_stops_few_true_claims(check, newsroom, true_rows):
    results = check(claimed(true_rows))
    asked = newsroom.model.asked["Verdicts"]

    def has_a_whole_set(row, checks):
        shown = {spelt(text) for each in asked for text in sources_shown(each).get(checks[0].sources[0], {}).values()}
        shown.add(spelt(f"TITLE: {row['source_title']}"))  # The data repeats the title as the page's first line.
        return any(shown.issuperset(map(spelt, split_sentences("\n".join(gold)))) for gold in row["evidence"])

    assert share("Gold evidence shown", map(has_a_whole_set, true_rows, results, strict=True)) >= 0.97
    assert share("True claims stopped", (not is_supported(checks) for checks in results)) <= 0.1
    share("True claims taken for borrowed", (any(each.borrowed for each in checks) for checks in results))
    print(f"In batches: {sum(map(tokens, asked)) / len(true_rows):.0f} input tokens a claim")


def tokens(asked):
    return len(asked.system + asked.prompt + json.dumps(ANSWER_SCHEMA)) / 4


def test_a_claim_with_a_source_of_its_own_makes_a_small_prompt(check, newsroom, rows, monkeypatch):
    monkeypatch.setattr("pipeline.citations.asking.batches", lambda questions: [[each] for each in questions])

    check(claimed(rows))

    asked = newsroom.model.asked["Verdicts"]
    words = [count_words(" ".join(texts.values())) for each in asked for texts in sources_shown(each).values()]
    sizes = list(map(tokens, asked))
    print(f"\nEvidence: {sum(words) / len(words):.0f} words on average, {max(words)} at most")
    print(f"Whole prompt: {sum(sizes) / len(sizes):.0f} tokens on average, {max(sizes):.0f} at most")
    assert max(sizes) <= 1800


def test_the_offline_judge_accepts_few_faulty_claims(check, rows):
    accepted = list(zip(rows, map(is_supported, check(claimed(rows), offline=True)), strict=True))

    share("Offline, true claims accepted", (said for row, said in accepted if row["label"] == "supported"))
    assert (
        share("Offline, faulty claims accepted", (said for row, said in accepted if row["label"] != "supported"))
        <= 0.05
    )


def test_the_offline_judge_accepts_faithful_quotations(check, rows):
    chance, quotations = random.Random(1), []
    for row in rows:
        sentences = [text for text in split_sentences(row["source_text"]) if count_words(text) >= 6]
        quotations += [(f"The page says: “{text}”", row) for text in chance.sample(sentences, min(len(sentences), 4))]

    results = check(quotations, offline=True)

    print(*((each.text, each.note) for checks in results for each in checks if each.verdict != "supported"), sep="\n")
    assert share("Offline, faithful quotations accepted", map(is_supported, results)) == 1


def test_code_stops_changed_figures(check, true_rows):
    chance = random.Random(2)
    changed = [
        (f"{row['claim'][: number.start()]}{abs(int(number[0]) + change)}{row['claim'][number.end() :]}", row)
        for row in true_rows
        for number in re.finditer(r"(?<![\w.,])\d+(?![\w/])", row["claim"])
        for change in chance.sample([-3, -2, -1, 1, 2, 3, 5, 7], 3)
    ]

    assert share("Changed figures stopped", (not is_supported(checks) for checks in check(changed))) >= 0.95


def test_code_stops_altered_quotations(check, true_rows):
    chance, altered = random.Random(3), []
    for row in true_rows:
        for sentence in row["evidence"][0]:
            words = re.sub('["“”]', "", sentence).split()
            if len(words) >= 6 and len(find_claims(sentence)) == 1:
                words[chance.randrange(1, len(words) - 1)] = "reluctantly"
                altered.append((f"The page says: “{' '.join(words)}”", row))

    assert share("Altered quotations stopped", (not is_supported(checks) for checks in check(altered))) == 1


def test_code_stops_unknown_ids_and_unreachable_pages(newsroom, check, true_rows):
    lost = [(row["claim"], {"id": f"gone-{row['id']}"}) for row in true_rows]
    unknown = "\n\n".join(f"{row['claim']} [S{number}]" for number, row in enumerate(true_rows, 1))

    run = newsroom.drive(start_check(unknown, by=operator()))

    verdicts = ClaimCheck.objects.filter(stage__run=run).values_list("verdict", flat=True)
    assert share("Unknown ids stopped", (verdict == "unreachable" for verdict in verdicts)) == 1
    assert (
        share(
            "Unreachable pages stopped",
            ({each.verdict for each in checks} == {"unreachable"} for checks in check(lost)),
        )
        == 1
    )
