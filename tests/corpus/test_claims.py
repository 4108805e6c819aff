"""The audit on WiCE: Wikipedia's claims against the pages that they cite, labelled by WiCE's annotators."""

import json
import os
import random
import re
from pathlib import Path

import pytest

from memory.words import count_words
from pipeline.citations.audit import SourceText, audit
from pipeline.citations.claims import Claim, find_claims
from pipeline.citations.evidence import ask_about
from pipeline.citations.judging import JUDGE_PROMPT, present
from pipeline.citations.matching import judge_by_wording
from pipeline.citations.questions import Answer, Reference
from pipeline.citations.sources import snapshot_of
from pipeline.library.sentences import split_sentences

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


def source_of(row):
    return SourceText(id="S1", title=row["source_title"], text=row["source_text"], digest=row["id"])


def question_for(row):
    return ask_about(Claim(row["claim"], row["claim"], 1, "prose"), [source_of(row)])


def audited(text, row, judge):
    escaped = re.sub(r"([\\`*_\[\]<>&~])", r"\\\1", text)
    return audit(f"{escaped} [S1]", {"S1": source_of(row)}, judge)


def is_supported(result):
    return result.facts()["pass_rate"] == 1


def gullible_judge(row):
    """Calls everything supported, and points at every gold sentence."""
    gold = {part for sentences in row["evidence"] for sentence in sentences for part in split_sentences(sentence)}
    numbers = [number for number, text in enumerate(snapshot_of(source_of(row)).sentences) if text in gold]
    answer = Answer(verdict="supported", sentences=[Reference(source="S1", number=number) for number in numbers])
    return lambda questions: [answer] * len(questions)


def share(name, outcomes):
    print(f"\n{name}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})")
    return sum(outcomes) / len(outcomes)


def test_the_judge_is_shown_the_gold_sentences(true_rows):
    def has_a_whole_set(row):
        shown = {sentence.text for sentence in question_for(row).excerpts[0].sentences}
        shown.add(f"TITLE: {row['source_title']}")  # The data repeats the title as the page's first line.
        return any(shown.issuperset(split_sentences("\n".join(gold))) for gold in row["evidence"])

    assert share("Gold evidence shown", [has_a_whole_set(row) for row in true_rows]) >= 0.95


def test_a_claim_with_a_source_of_its_own_makes_a_small_prompt(rows):
    questions = [question_for(row) for row in rows]
    words = [sum(count_words(sentence.text) for sentence in asked.excerpts[0].sentences) for asked in questions]
    characters = [len(JUDGE_PROMPT + present([asked])) for asked in questions]

    print(f"\nEvidence: {sum(words) / len(words):.0f} words on average, {max(words)} at most")
    print(f"Whole prompt: {sum(characters) / len(characters):.0f} characters on average, {max(characters)} at most")
    assert max(words) <= 650
    assert sum(characters) / len(characters) <= 1800 * 4


def test_the_offline_judge_accepts_few_faulty_claims(rows, true_rows):
    def accepted(rows):
        return [is_supported(audited(row["claim"], row, judge_by_wording)) for row in rows]

    share("Offline, true claims accepted", accepted(true_rows))
    assert share("Offline, faulty claims accepted", accepted(r for r in rows if r["label"] != "supported")) <= 0.05


def test_the_offline_judge_accepts_faithful_quotations(rows):
    chance, outcomes = random.Random(1), []
    for row in rows:
        sentences = [text for text in split_sentences(row["source_text"]) if count_words(text) >= 6]
        for sentence in chance.sample(sentences, min(len(sentences), 4)):
            outcomes.append(is_supported(audited(f"The page says: “{sentence}”", row, judge_by_wording)))

    assert share("Offline, faithful quotations accepted", outcomes) == 1


def test_code_stops_few_true_claims(true_rows):
    stopped = [not is_supported(audited(row["claim"], row, gullible_judge(row))) for row in true_rows]

    assert share("True claims stopped", stopped) <= 0.1


def test_code_stops_changed_figures(true_rows):
    chance, stopped = random.Random(2), []
    for row in true_rows:
        for number in re.finditer(r"(?<![\w.,])\d+(?![\w/])", row["claim"]):
            for change in chance.sample([-3, -2, -1, 1, 2, 3, 5, 7], 3):
                changed = (
                    f"{row['claim'][: number.start()]}{abs(int(number[0]) + change)}{row['claim'][number.end() :]}"
                )
                stopped.append(audited(changed, row, gullible_judge(row)).facts()["unconfirmed"] > 0)

    assert share("Changed figures stopped", stopped) >= 0.9


def test_code_stops_altered_quotations(true_rows):
    chance, stopped = random.Random(3), []
    for row in true_rows:
        for sentence in row["evidence"][0]:
            words = re.sub('["“”]', "", sentence).split()
            if len(words) >= 6 and len(find_claims(sentence)) == 1:
                words[chance.randrange(1, len(words) - 1)] = "reluctantly"
                result = audited(f"The page says: “{' '.join(words)}”", row, gullible_judge(row))
                stopped.append(result.facts()["unconfirmed"] > 0)

    assert share("Altered quotations stopped", stopped) == 1
