"""What the stand-in model says in the benchmarks. Every reply's length is chosen here, in WORDS."""

import math
import random
import re
import threading
from collections import Counter

from tests.benchmarks.world import SUBJECTS, Found, choices
from tests.support.model_server import Say
from tests.support.staff import role_of, verdicts

WORDS = {
    "article": 2050,
    "point": 30,
    "review": 200,
    "passing review": 110,
    "decision": 45,
    "notes": 800,
    "topic brief": 250,
    "outline": 400,
    "summary": 80,
    "field": 60,
    "item": 20,
}
QUERIES, LATER_QUERIES, SECTIONS, PASSAGES, SEAM_EDITS, POLISHED, ITEMS = 5, 2, 6, 8, 2, 5, 5
FACT = re.compile(
    r"(A[^.]*?|The[^.]*?) reported that ([^.]+?) (climbed|dropped) (\d+) percent in ([^.]+?) during (\d+), ([^.]+)\."
)
RETELLING = "In {place}, {measure} {went} by {figure} percent in {year}, {cause}, according to {body} [{cite}]."
FREELY = (
    "Published numbers show how sharply {measure} {went}: "
    "by {figure} percent across {place}, over the course of {year} [{cite}]."
)
LEADS = choices("On that reading|Taken together|For a buyer|In practice|Seen from the control room|Over a plant's life")
CLAIMS = choices(
    "the argument about {} matters less than it seems|progress on {} will probably be uneven|"
    "it would be rash to treat {} as settled|the harder question is who pays for {}"
)
TAILS = choices(
    "and contracts ought to allow for it|which is a reason to move in stages|though the sceptics have a point|"
    "so caution is cheap by comparison|whatever the brochures promise"
)


class Writers:
    """One review fails, with notes on a quarter of the paragraphs.

    With `hard`, one note is on the whole piece, and facts are retold so freely that each needs all of its evidence.
    """

    def __init__(self, web, hard=False, seed=0):
        self.web, self.hard, self.seed = web, hard, seed
        self._seen, self._lock = Counter(), threading.Lock()

    def __call__(self, asked):
        role = role_of(asked)
        brief = re.search(r"<brief>\n(.*)", asked.prompt)
        with self._lock:
            self._seen[role, brief and brief[1]] += 1
            turn = self._seen[role, brief and brief[1]]
        rng = random.Random(f"{self.seed} {role} {asked.prompt[-200:] if role in ('section', 'Edits') else turn}")
        return getattr(self, f"_{role.lower()}", self._any)(asked, rng, turn)

    def _search(self, asked, rng, turn):
        return Found(
            "done", search_results=[{"url": self.web.url + path} for path in self.web.found(asked.search_query)]
        )

    def _queries(self, asked, rng, turn):
        subjects = rng.sample(SUBJECTS, LATER_QUERIES if "research so far" in asked.prompt else QUERIES)
        return {
            "queries": [f"grid battery storage {subject} official figures" for subject in subjects],
            "language": "en",
        }

    def _articleplan(self, asked, rng, turn):
        passages = [int(number) for number in re.findall(r"^P(\d+) ", asked.prompt, re.MULTILINE)]
        rng.shuffle(passages)
        sections = [
            {
                "heading": f"What {subject} will decide" if number else "",
                "point": talk(rng, WORDS["point"]),
                "passages": passages[number::SECTIONS][:PASSAGES],
                "words": WORDS["article"] // SECTIONS,
            }
            for number, subject in enumerate(SUBJECTS[:SECTIONS])
        ]
        argument = {name: remark(rng) for name in ("reader", "thesis", "objection")}
        labels = {
            "title": "What grid batteries have shown so far",
            "description": remark(rng),
            "tags": ["storage", "grids"],
        }
        return {
            "enough_evidence": True,
            "missing": [],
            **argument,
            **labels,
            "references_heading": "References",
            "sections": sections,
        }

    def _section(self, asked, rng, turn):
        return prose(rng, WORDS["article"] // SECTIONS, facts_in(asked.prompt), FREELY if self.hard else RETELLING)

    def _whole(self, asked, rng, turn):
        parts = (f"## On {subject}\n\n{self._section(asked, rng, turn)}" for subject in SUBJECTS[:SECTIONS])
        return "\n\n".join(["# What grid batteries have shown so far", *parts])

    _first_draft = _whole

    def _seamedits(self, asked, rng, turn):
        whole = [number for number, text in paragraphs_in(asked.prompt).items() if len(text.split()) > 70]
        return {"edits": rewritten(asked, rng, rng.sample(whole, SEAM_EDITS))}

    def _edits(self, asked, rng, turn):
        paragraphs = paragraphs_in(asked.prompt)
        notes = re.findall(r"(?:paragraph: |- ¶)(\d+)", asked.prompt)
        faulted = sorted({int(number) for number in notes} & set(paragraphs)) or rng.sample(list(paragraphs), POLISHED)
        if own := re.findall(r"¶(\d+) to ¶(\d+)", asked.prompt.partition("Yours are ")[2]):
            faulted = [number for number in faulted if any(int(first) <= number <= int(last) for first, last in own)]
        return {"edits": rewritten(asked, rng, faulted)}

    def _verdicts(self, asked, rng, turn):
        each = verdicts(asked)["verdicts"]
        judged = [f"{one['claim']} {' '.join(one['evidence'])} {one['verdict']}" for one in each if one["evidence"]]
        return {"verdicts": judged, "opinion": [verdict["claim"] for verdict in each if not verdict["evidence"]]}

    def _peerreview(self, asked, rng, turn):
        review = self._findings(asked, rng, turn, WORDS["review" if turn == 1 else "passing review"], quarter=turn == 1)
        if self.hard and turn == 1:
            review["findings"].append({"problem": remark(rng), "repair": "Reorder it.", "paragraph": None})
        return review | {
            "findings": [each | {"about": "evidence"} for each in review["findings"]],
            "score": 5 if turn == 1 else 8,
        }

    def _contentreview(self, asked, rng, turn):
        review = self._findings(asked, rng, turn, WORDS["review"], quarter=True)
        return review | {
            "what_works": [remark(rng)],
            "findings": [each | {"about": "weak"} for each in review["findings"]],
        }

    def _findings(self, asked, rng, turn, words=WORDS["review"], quarter=False):
        paragraphs = list(paragraphs_in(asked.prompt))
        faulted = sorted(rng.sample(paragraphs, math.ceil(len(paragraphs) / 4) if quarter else 2))
        each = (words - 40) // len(faulted) // 2 + 1
        findings = [{"problem": talk(rng, each), "repair": talk(rng, each), "paragraph": number} for number in faulted]
        return {"summary": talk(rng, 40), "findings": findings}

    def _editorialdecision(self, asked, rng, turn):
        return {"summary": talk(rng, WORDS["decision"]), "findings": [], "decision": "publish"}

    def _lessons(self, asked, rng, turn):
        entries = [{"text": remark(rng), "kind": "fact"} for _ in range(2)]
        return {"topic": "Grid batteries", "summary": talk(rng, WORDS["summary"]), "entries": entries}

    def _topic_brief(self, asked, rng, turn):
        return talk(rng, WORDS["topic brief"])

    def _outline(self, asked, rng, turn):
        return talk(rng, WORDS["outline"])

    def _notes(self, asked, rng, turn):
        return prose(rng, WORDS["notes"] // (1 if turn == 1 else 3), facts_in(asked.prompt))

    def _text(self, asked, rng, turn):
        """The researcher of content-pipeline, who works as CrewAI's was measured: 3 searches, 3 pages, 3 more."""
        if "<feedback" in asked.prompt or not asked.body.get("tools"):
            return talk(rng, WORDS["notes"])
        results = asked.tool_results
        urls = list(dict.fromkeys(re.findall(r'"url": "([^"]+)"', " ".join(results[:3]))))
        if not results:
            return Say(
                tool_calls=[("web_search", {"query": f"grid battery {each}"}) for each in rng.sample(SUBJECTS, 3)]
            )
        if len(results) < 9:
            pages = urls[len(results) - 3 : len(results)]
            return Say(
                tool_calls=[("fetch_url", {"url": url, "looking_for": "battery storage figures"}) for url in pages]
            )
        return prose(rng, WORDS["notes"], facts_in("\n".join(results)))

    def _writer(self, asked, rng, turn):
        if "edits" not in asked.schema["properties"]:
            return {"text": self._whole(asked, rng, turn), "confidence": "high"}
        paragraphs = list(paragraphs_in(asked.prompt))
        return {
            "edits": rewritten(asked, rng, rng.sample(paragraphs, math.ceil(len(paragraphs) / 4))),
            "confidence": "high",
        }

    def _reviewer(self, asked, rng, turn):
        words, verdict = (WORDS["review"], "revise") if turn == 1 else (WORDS["passing review"], "approve")
        return {"text": talk(rng, words), "verdict": verdict}

    def _any(self, asked, rng, turn):
        """The stages of a brew."""
        shapes = {"string": lambda: talk(rng, WORDS["field"]), "number": lambda: 7}
        shapes["array"] = lambda: [talk(rng, WORDS["item"]) for _ in range(ITEMS)]
        return {name: shapes[field["type"]]() for name, field in asked.schema["properties"].items()}


def remark(rng):
    """A sentence of the writer's own reasoning."""
    return f"{rng.choice(LEADS)}, {rng.choice(CLAIMS).format(rng.choice(SUBJECTS))}, {rng.choice(TAILS)}."


def facts_in(text):
    """Only what the prompt shows can be cited."""
    names = ("body", "measure", "went", "figure", "place", "year", "cause")
    sources = re.findall(r"<(S\d+)\b[^>]*>\n(.*?)\n</\1>", text, re.DOTALL)
    return [
        dict(zip(names, found, strict=True), cite=cite)
        for cite, passages in sources
        for found in FACT.findall(passages)
    ]


def prose(rng, words, facts, manner=RETELLING):
    """Paragraphs of four sentences, of which every other one is a cited fact."""
    facts, sentences = rng.sample(facts, len(facts)), []
    while words > 0:
        sentences.append(told(facts.pop(), manner) if facts and not len(sentences) % 2 else remark(rng))
        words -= len(sentences[-1].split()) - ("[" in sentences[-1])
    return "\n\n".join(" ".join(sentences[start : start + 4]) for start in range(0, len(sentences), 4))


def told(fact, manner):
    return manner.format(
        **fact | {"went": "rose" if fact["went"] == "climbed" else "fell", "body": fact["body"].lower()}
    )


def talk(rng, words):
    return " ".join(" ".join(remark(rng) for _ in range(words // 12 + 1)).split()[:words]).rstrip(".") + "."


def paragraphs_in(prompt):
    return {int(number): text for number, text in re.findall(r"^¶(\d+) ([^#].*)", prompt, re.MULTILINE)}


def rewritten(asked, rng, numbers):
    """Every sentence changes, so that every one must be judged again."""
    paragraphs = paragraphs_in(asked.prompt)

    def anew(sentence):
        if "[S" not in sentence:
            return remark(rng)
        return f"{rng.choice(['Notably', 'Tellingly', 'Even so'])}, {sentence[0].lower()}{sentence[1:]}"

    texts = {number: " ".join(map(anew, re.split(r"(?<=\.) ", paragraphs[number]))) for number in numbers}
    return [{"paragraph": number, "text": text, "action": "replace"} for number, text in texts.items()]
