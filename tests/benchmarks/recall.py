"""Recall among 50,000 Cellar entries and 5,000 topic notes: how long it takes, and whether it finds what was planted.

The filler is made-up words with the frequencies of a natural language (Zipf's law). TEST_DATABASE_URL chooses
PostgreSQL, where the benchmark makes and drops a database of its own.
"""

import json
import os
import random
import statistics
import time
from itertools import accumulate, product

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.urls import reverse  # noqa: E402

from memory import cellar, notes  # noqa: E402
from memory.models import Entry  # noqa: E402
from memory.recall import recall  # noqa: E402
from tests.support.people import signed_in  # noqa: E402

ENTRIES, NOTES, TRIALS = 50_000, 5_000, 20
BUDGETS = {"cellar_tokens": 1000, "identity_tokens": 2000, "topic_tokens": 3000}
LANGUAGES = [
    ("Tidal turbines in Orkney foul within a season.", "Why is fouling so costly for a tidal turbine?"),
    ("Gezeitenkraftwerke brauchen häufige Wartungen.", "Was kostet die Wartung eines Gezeitenkraftwerks?"),
    ("Приливные турбины быстро обрастают ракушками.", "Обслуживание приливных турбин"),
    ("潮流発電のタービンは貝の付着に弱い。", "潮流発電の保守費用について"),
    ("조류발전은 유지비가 많이 든다.", "조류발전의 유지비를 줄이는 방법"),
    ("توربينات المد تحتاج صيانة متكررة.", "تكلفة صيانة توربينات المد"),
]

chance = random.Random(1)
SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprtvz", "aiou")]
WORDS = chance.sample(["".join(parts) + "k" for parts in product(SYLLABLES, repeat=3)], 30_000)
# The hundred commonest words of a language are mostly stop words. Here only ten are left out.
FREQUENCIES = list(accumulate(1 / rank for rank in range(11, len(WORDS) + 11)))


def filler(words):
    return " ".join(chance.choices(WORDS, cum_weights=FREQUENCIES, k=words))


def paragraphs(words):
    return "\n\n".join(f"{filler(100)}." for _ in range(words // 100))


def cases():
    """For each kind of brief, pairs of a planted text and a brief that it is relevant to."""

    def planted(ranks, brief):
        subjects = [" ".join(chance.sample(WORDS[ranks], 4)) for _ in range(TRIALS)]
        return [(f"{subject} {filler(8)}.", brief(subject)) for subject in subjects]

    ordinary = slice(500, 20_000)
    return {
        "short brief": planted(ordinary, lambda subject: f"{subject} {filler(8)}"),
        "2,000-word brief": planted(ordinary, lambda subject: " ".join(f"{subject} {filler(660)}" for _ in range(3))),
        "common words": planted(slice(20, 200), lambda subject: subject),
        "commonest words": planted(slice(0, 20), lambda subject: subject),
        "six languages": LANGUAGES,
    }


@transaction.atomic
def fill(planted, owners):
    """What is planted comes first, so that being new cannot help it."""
    cellar.add([cellar.new_entry(text, "fact") for text in planted])
    notes.add([notes.new_note("topic", f"Planted {at}", f"{text} {filler(90)}") for at, text in enumerate(planted)], "")
    kinds = Entry.Kind.values
    texts = [filler(chance.randint(6, 20)) for _ in range(ENTRIES)]
    cellar.add([cellar.new_entry(text, chance.choice(kinds), owner=chance.choice(owners)) for text in texts])
    lengths = chance.choices([100, 300, 2000], [70, 28, 2], k=NOTES)
    topics = [
        notes.new_note("topic", f"{filler(3)} {at}", paragraphs(words), owner=chance.choice(owners))
        for at, words in enumerate(lengths)
    ]
    notes.add([*topics, notes.new_note("style_guide", "", paragraphs(2000))], "")


def measure(pairs, owner):
    times, entries, topics, cpu = [], 0, 0, time.process_time()
    for text, brief in pairs:
        started = time.perf_counter()
        with transaction.atomic():
            found = recall(brief, owner_id=owner.pk, **BUDGETS)
        times.append((time.perf_counter() - started) * 1000)
        entries += any(entry.text == text for entry in found.cellar)
        topics += any(text in passage.text for passage in found.topics)
    return {
        "median_ms": round(statistics.median(times), 1),
        "slowest_ms": round(max(times), 1),
        "mean_cpu_ms": round((time.process_time() - cpu) * 1000 / len(pairs), 1),  # Without PostgreSQL's own.
        "entries_found": f"{entries}/{len(pairs)}",
        "notes_found": f"{topics}/{len(pairs)}",
    }


def pages():
    client = signed_in("editor", SERVER_NAME="localhost")

    def milliseconds(name, **query):
        started = time.perf_counter()
        assert client.get(reverse(f"admin:memory_{name}"), query).status_code == 200
        return round((time.perf_counter() - started) * 1000)

    asked = {
        "Cellar": ("entry_changelist", {}),
        "Cellar, last page": ("entry_changelist", {"page": 10**6}),
        "Cellar, search": ("entry_changelist", {"q": WORDS[1000]}),
        "voice": ("note_changelist", {}),
        "topics": ("note_topics", {}),
        "topics, search": ("note_topics", {"q": WORDS[1000]}),
    }
    return {
        label: statistics.median(milliseconds(name, **query) for _ in range(5))
        for label, (name, query) in asked.items()
    }


def main():
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        owner, other = (User.objects.create(username=username) for username in ("editor", "researcher"))
        briefs, started = cases(), time.perf_counter()
        fill([text for pairs in briefs.values() for text, _ in pairs], [*[None] * 8, owner, other])
        results = {"database": connection.vendor, "fill_s": round(time.perf_counter() - started, 1)}
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum does within a minute.
        recall("warming up", owner_id=owner.pk, **BUDGETS)
        results |= {kind: measure(pairs, owner) for kind, pairs in briefs.items()}
        print(json.dumps(results | {"pages_ms": pages()}))
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


if __name__ == "__main__":
    main()
