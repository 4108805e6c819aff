"""Plays every agent behind the stand-in model server, from nothing but the request, as a real model must."""

import re
import threading
import zlib
from collections import defaultdict

from tests.support.model_server import Say

SECTIONS = 4
ROLES = {
    "You are writing one section": "section",
    "You are writing an article": "whole",
    "You are a commissioning editor": "topic_brief",
    "You are the researcher for a piece": "notes",
    "You are the outliner": "outline",
    "You are the writer. The piece": "first_draft",
}


def role_of(asked):
    """The title of the schema that was asked for, or else what the system prompt says the job is."""
    if asked.search_query:
        return "search"
    return asked.title or next((role for words, role in ROLES.items() if words in asked.system), "text")


def shown_sentences(asked):
    blocks = re.findall(r"<(S\d+)\b[^>]*>\n(.*?)\n</\1>", asked.prompt, re.DOTALL)
    found = ((cite, re.findall(r"[A-Z][^.\n]{60,}\.(?=\s|$)", text)) for cite, text in blocks)
    retold = (f"{in_own_words(sentence[:-1])} [{cite}]." for cite, sentences in found for sentence in sentences)
    return list(dict.fromkeys(retold))


def in_own_words(sentence):
    """Says all that the sentence says, with no long run of its words."""
    return re.sub(r"((?:\S+ ){5})(?=\S)", r"\1indeed ", sentence)


def paragraphs_of(sentences):
    return "\n\n".join(" ".join(sentences[start : start + 4]) for start in range(0, len(sentences), 4))


def plan(**changes):
    headings = ["", "Where the energy goes", "What the sceptics say", "What follows"]
    sections = [{"heading": heading, "point": "Storage pays.", "passages": [], "words": 450} for heading in headings]
    return {
        "enough_evidence": True,
        "missing": [],
        "reader": "Grid planners",
        "thesis": "Storage pays at the peak.",
        "objection": "It is costly.",
        "title": "Why storage pays at the peak",
        "description": "Batteries earn their keep in a few hours of the day.",
        "tags": ["storage", "grid"],
        "references_heading": "References",
        "sections": sections,
    } | changes


def review(score, problem="The objection is not answered."):
    finding = {"problem": problem, "repair": "Answer it.", "paragraph": 2, "about": "argument"}
    return {"summary": "Read in full.", "findings": [] if score >= 6 else [finding], "score": score}


def decision(choice, problem="The title promises too much."):
    findings = [{"problem": problem, "repair": "Soften it.", "paragraph": 1}] if choice == "revise" else []
    return {"summary": "Weighed with care.", "findings": findings, "decision": choice}


def edits(*changes):
    return {"edits": [{"paragraph": number, "text": text, "action": action} for action, number, text in changes]}


def cut(words):
    """A reviser that deletes each paragraph holding these words."""

    def answer(asked):
        draft = asked.prompt.partition('<artifact name="draft">')[2].partition("</artifact>")[0]
        numbers = [int(number) for number, text in re.findall(r"^¶(\d+) (.*)", draft, re.MULTILINE) if words in text]
        return edits(*(("delete", number, "") for number in numbers))

    return answer


def claims_in(asked):
    return re.findall(r"^(\d+) \[([^]]*)\] (.*)", asked.prompt.partition("<claims>")[2], re.MULTILINE)


def words_in(text):
    return set(re.findall(r"\w+", text))


def verdicts(asked, verdict=lambda claim: "supported"):
    """Points at the shown sentence that is most like each claim, and by default believes it whatever it says."""
    shown = {
        source: {at: words_in(sentence) for at, sentence in re.findall(r"^(\d+) (.*)", text, re.MULTILINE)}
        for source, text in re.findall(r"<([SN]\d+)\b[^>]*>\n(.*?)\n</\1>", asked.prompt, re.DOTALL)
    }
    answers = []
    for number, cites, claim in claims_in(asked):
        source, words = cites.split()[0], words_in(claim)
        common = {at: words & theirs for at, theirs in shown.get(source, {}).items()}
        likeness = {at: len(both) + 3 * sum(map(str.isdigit, both)) for at, both in common.items()}
        evidence = [f"{source}:{max(likeness, key=likeness.get)}"] if likeness else []
        said = verdict(claim) if evidence else "opinion"
        answers.append({"claim": int(number), "evidence": evidence, "derived": [], "note": "", "verdict": said})
    return {"verdicts": answers}


def least(asked, schema=None):
    """The least that a schema allows: its first choices, empty lists and a few words."""
    schema = asked.schema if schema is None else schema
    if "$ref" in schema:
        return least(asked, asked.schema["$defs"][schema["$ref"].rpartition("/")[2]])
    if "enum" in schema or "anyOf" in schema:
        return schema["enum"][0] if "enum" in schema else least(asked, schema["anyOf"][0])
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    if kind == "object":
        return {name: least(asked, field) for name, field in schema["properties"].items()}
    if kind == "array":
        return [least(asked, schema["items"])] * bool(schema.get("minItems"))
    return {"string": "A few words.", "boolean": True, "null": None}.get(kind, 1)


class Staff:
    """`script(role, answers)` gives a role's next answers. Each may be a function of the request."""

    def __init__(self, web):
        self.web = web
        self.sentences_a_section = 22  # Four such sections make the 1,500 words that an article needs.
        self.asked = defaultdict(list)
        self.usual = {
            "search": self.search,
            "TopicProposal": lambda asked: {"grounds": "It is in tier 1.", "topic": "Battery storage at the peak"},
            "Queries": self.queries,
            "ArticlePlan": lambda asked: plan(),
            "section": self.section,
            "whole": lambda asked: f"# Why storage pays\n\n{paragraphs_of(shown_sentences(asked)[:100])}",
            "topic_brief": lambda asked: "## Angle\n\nStorage pays at the peak.",
            "notes": lambda asked: "\n".join(f"- {each}" for each in shown_sentences(asked)[:3]) or "Little was found.",
            "outline": lambda asked: "# Why storage pays\n\n## Where the energy goes\n\nThe evening peak.",
            "first_draft": lambda asked: (
                f"# Why storage pays\n\nIt comes down to timing.\n\n{paragraphs_of(shown_sentences(asked)[:8])}"
            ),
            "SeamEdits": lambda asked: edits(),
            "Edits": lambda asked: edits(
                ("insert_after", 2, f"That is the heart of it{'!' * len(self.asked['Edits'])}")
            ),
            "Verdicts": verdicts,
            "PeerReview": lambda asked: review(8),
            "EditorialDecision": lambda asked: decision("publish"),
            "text": lambda asked: "# A note\n\nPlain words on the subject.",
        }
        self._scripts = defaultdict(list)
        self._lock = threading.Lock()

    def script(self, role, answers):
        self._scripts[role] += answers

    def add_to_first_section(self, text):
        def section(asked):
            return self.section(asked) + (f"\n\n{text}" if "Write section 1 " in asked.prompt else "")

        self.usual["section"] = section

    def __call__(self, asked):
        role = role_of(asked)
        with self._lock:
            self.asked[role].append(asked)
            answer = self._scripts[role].pop(0) if self._scripts[role] else self.usual.get(role, least)
        return answer(asked) if callable(answer) else answer

    def search(self, asked):
        results = [{"url": self.web.url + path, "title": path} for path in self.web.results(asked.search_query)]
        return Say("done", search_results=results)

    def queries(self, asked):
        is_done = "research so far" in asked.prompt and "<feedback" not in asked.prompt
        return {"queries": [] if is_done else ["battery storage evening peak", "storage auction"], "language": "en"}

    def section(self, asked, sentences=None):
        index = int(re.search(r"Write section (\d+) of", asked.prompt)[1]) - 1
        own_first = sorted(shown_sentences(asked), key=lambda each: zlib.crc32(each.encode()) % SECTIONS != index)
        return paragraphs_of(own_first[: sentences or self.sentences_a_section])
