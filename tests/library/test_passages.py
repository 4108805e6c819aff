import random

from memory.ranking import Index
from memory.words import count_words
from pipeline.library.passages import choose_passages


def paragraphs(subject, count):
    return [f"Remark {number} is about {subject} and runs on for a good few more words." for number in range(count)]


def test_everything_is_returned_when_it_fits_but_only_once():
    texts = {"S1": "Cats purr.\nDogs bark.", "S2": "Owls hoot.\nDogs  bark!", "S3": ""}

    assert choose_passages(texts, ["cats"], words=100) == {"S1": ["Cats purr.", "Dogs bark."], "S2": ["Owls hoot."]}


def test_every_query_and_every_relevant_source_gets_a_share():
    texts = {
        "S1": "\n".join(paragraphs("patents, patents", 30)),
        "S2": "\n".join([*paragraphs("weather", 30), "One patent is mentioned here, late and only in passing."]),
        "S3": "\n".join([*paragraphs("tides", 30), "Trademarks are different."]),
        "S4": "\n".join(paragraphs("cooking", 30)),
    }

    chosen = choose_passages(texts, ["patents", "trademarks"], words=70)

    assert list(chosen) == ["S1", "S2", "S3"]
    assert "patent" in chosen["S2"][0]
    assert chosen["S3"] == ["Trademarks are different."]


def test_a_heading_stays_with_its_text_and_speaks_for_its_section():
    text = "10. Notices.\nKeep them.\n11. Patents.\nEach holder grants a right.\nThe right is free."

    assert choose_passages({"S1": text}, ["patent"], words=11, broad=False) == {
        "S1": ["11. Patents.\nEach holder grants a right.", "The right is free."]
    }


def test_openings_fill_in_when_nothing_matches():
    cats, dogs = paragraphs("cats", 9), paragraphs("dogs", 9)
    texts = {"S1": "\n".join(cats), "S2": "\n".join(dogs)}

    assert choose_passages(texts, ["zebra"], words=30) == {"S1": cats[:1], "S2": dogs[:1]}


def test_the_best_passage_ranks_first_in_japanese_too():
    texts = {"S1": "天気は晴れだ。\n特許の話をする。", "S2": "特許の訴訟が起きた。"}

    assert choose_passages(texts, ["特許訴訟"], words=5) == {"S2": ["特許の訴訟が起きた。"]}
    assert choose_passages(texts, ["特許訴訟"], words=9) == {"S1": ["特許の話をする。"], "S2": ["特許の訴訟が起きた。"]}


def test_passages_are_verbatim_in_order_and_within_the_budget():
    chance = random.Random(1)
    for _ in range(40):
        sentences = paragraphs("cats", 30) + paragraphs("dogs", 30) + ["A heading\n"] * 3
        chance.shuffle(sentences)
        text = "".join(sentence + chance.choice(" " * 9 + "\n") for sentence in sentences)
        budget = chance.randrange(40, 600)

        passages = choose_passages({"S1": text}, ["cats", "remark 7"], words=budget)["S1"]

        starts = [text.index(passage) for passage in passages]
        assert starts == sorted(starts)
        assert budget / 2 <= sum(map(count_words, passages)) <= budget


def test_more_sources_than_the_cache_holds_are_still_indexed_once(monkeypatch):
    built = []
    monkeypatch.setattr("pipeline.library.passages.Index", lambda documents: built.append(1) or Index(documents))
    texts = {f"S{number}": f"Heron {number} stands in the shallows." for number in range(300)}

    chosen = [choose_passages(texts, [query], words=6, broad=False) for query in ("17", "299")]

    assert [list(each) for each in chosen] == [["S17"], ["S299"]]
    assert len(built) == 300
