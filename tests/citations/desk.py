"""Sources and scripted judges for the audit's tests."""

from pipeline.citations.audit import SourceText, audit
from pipeline.citations.questions import Answer, Reference

REPORT = """Annual report
Sales fell 14% in the northern region.
The firm employs 1,234 people in three offices.
The director said the outlook is "better than we had feared" for next year.
COVID-19 closed the Apollo 13 exhibit.
11. Patents.
Each contributor grants you a royalty-free patent licence. You may not sublicense the program.
Details are at https://example.org/details."""
SURVEY = "Exports rose 41% in the southern region.\nA reader writes that imports tripled."


def source(text, id="S1", title="A source", **details):
    return SourceText(id=id, title=title, text=text, digest=f"digest of {text}", **details)


SOURCES = {
    "S1": source(REPORT, "S1", "Northern trade", url="https://example.org/a", published="2021-05-17T09:30:00"),
    "S2": source(
        SURVEY,
        "S2",
        "How exports came back in the south",
        url="https://example.org/b",
        aliases=("http://example.org/old-b",),
        main_text=SURVEY.splitlines()[0],
    ),
}


def always(verdict, **details):
    """A judge that points at all it was shown, and calls every uncited sentence opinion."""

    def answer(question):
        shown = [Reference(source=e.source, number=s.number) for e in question.excerpts for s in e.sentences]
        return Answer(verdict=verdict, sentences=shown, **details) if shown else Answer(verdict="opinion")

    return lambda questions: [answer(question) for question in questions]


def check(markdown, judge=None, sources=SOURCES, **options):
    return audit(markdown, sources, judge or always("supported"), **options)


def verdicts(markdown, judge=None, sources=SOURCES, **options):
    return [claim.verdict for claim in check(markdown, judge, sources, **options).claims]


def passes(result):
    facts = result.facts()
    blocked = facts["contradicted"] or facts["unretrieved"] or facts["unconfirmed"]
    return facts["claims"] >= 1 and facts["pass_rate"] >= 0.85 and not blocked
