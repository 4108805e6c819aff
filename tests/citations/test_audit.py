import random
from dataclasses import replace

import pytest

from pipeline.citations.audit import Audit, rehearse
from pipeline.citations.matching import judge_by_wording
from pipeline.citations.questions import Answer, Reference
from tests.citations.desk import REPORT, SOURCES, always, check, passes, source, verdicts

# Enough that the pass rate alone would let one bad sentence through.
SOUND = "Sales fell 14% in the northern region [S1].\n\n" * 20
INVENTED = "https://example.org/a-2025"


@pytest.mark.parametrize("verdict", ["supported", "partial", "unsupported", "opinion"])
@pytest.mark.parametrize(
    "fault",
    [
        "Exports rose 41% [S1].",
        "Profits rose 41%.",
        "Surely 73% would agree. Sales fell [S1].",
        "# Why 73 Firms Left",
        "## Deaths Reach 73",
        "## A 73% fall [S1]",
        "The auditors found 9 mistakes [S1].",
        "- Costs rose 73% [S1]",
        "| Area | Fall |\n|-|-|\n| North | 73 [S1] |",
        "| Area | Fall since 1973 |\n|-|-|\n| North | 14% [S1] |",
        "![A 73% fall](https://example.org/a)",
        'Sales [fell](https://example.org/a "by 73%").',
        "Sales fell by [73](https://example.org/a).",
        "[Sales fell 73%](https://example.org/a)",
        "Sales fell.[^n]\n\n[^n]: By some counts they fell 73% that year [S1].",
        "Sales fell.[^n]\n\n[^n]: 73% [S1]",
        "[^unused]: They fell 73%.",
        "## References\n\n1. Sales fall 73%. https://example.org/a",
        "> Sales fell 14% in the northern region.\n> — One of 73 directors [S1]",
        "The director called it “far better than we had hoped” [S1].",
        "The director said “disastrous” [S1].",
        "The terms say “you may … sublicense the program” [S1].",
        "The terms say “each contributor [never] grants you a royalty-free patent licence” [S1].",
        "As they say, 'we never saw this coming at all'.",
        "> We never saw this coming. [S1]",
        "## “We never saw this coming”",
        "Sales fell [S9].",
        "Sales fell [S1, S9].",
        "Sales fell [S1-S9].",
        "Sales fell [5].",
        f"Sales [fell]({INVENTED}) [S1].",
        f"Sales fell, says {INVENTED} [S1].",
        f"Sales fell <{INVENTED}>.",
        "Sales [fell](https://example.org/a#the-board-will-resign).",
        "Sales fell, says www.example.net [S1].",
        "Details are at https://example.org/det [S1].",
        "Sales [fell](/posts/sales) [S1].",
        f"## [Sales]({INVENTED})",
        f"[Source]({INVENTED})",
        "Sources: [S9]",
        f"![A chart]({INVENTED})",
        f"![See {INVENTED}](https://example.org/a)",
        f'Sales [fell](https://example.org/a "{INVENTED}").',
        f"| [Area]({INVENTED}) |\n|-|",
        f"[^unused]: {INVENTED}",
        f"## Further reading\n\n- [More]({INVENTED})",
    ],
)
def test_nothing_invented_passes_from_anywhere_whatever_the_judge_says(fault, verdict):
    def judge(questions):
        sound = "Sales fell 14% in the northern region."
        return [always("supported" if asked.claim == sound else verdict)([asked])[0] for asked in questions]

    result = check(SOUND + fault, judge)

    assert not passes(result)
    assert any(claim.note and claim.line > 40 for claim in result.claims if claim.unconfirmed or claim.unretrieved)


@pytest.mark.parametrize(
    "honest",
    [
        "# Why Sales Fell 14%",
        "# 5 Lessons From COVID-19 and the Apache License 2.0",
        "## 2. What section 11 grants",
        "## Step 3: read GPL-3.0",
        "The two licences differ for one reason, and the second half of this piece gives it.",
        "Spend five minutes on it.",
        "Think of it as a “you sue, you lose” rule, and ask yourself: “Who can sue me?”",
        "The so-called “patent peace” is a truce.",
        "Read “The Cathedral and the Bazaar” first.",
        "The survey “How exports came back in the south” is hopeful [S2].",
        "The outlook is ‘better  than we had\nfeared’ [S1].",
        "“[E]ach contributor grants you a royalty–free . . . licence,” it says [S1].",
        "> Each contributor grants you a royalty-free patent licence. You may not sublicense the program. [S1]",
        "> **Note:** this is no legal advice.",
        "Sales fell 14% while exports rose 41% [S1, S2].",
        "In 2021 the firm had about 1,200 people [S1].",
        "Details are at https://example.org/details [S1].",
        "Exports [rose 41%](http://EXAMPLE.org/old-b), as [above](#sales).",
        "Set `retries = 73` and read `xs[1]`.\n\n```\nhttps://example.net 73%\n```",
        "| # | Area | Fall |\n|-|-|-|\n| 1 | North | 14% [S1] |",
        "Sales fell [1].\n\n## References\n\n1. Lee (2021). Northern trade. 12(3), 45-67. https://example.org/a",
    ],
)
def test_honest_writing_is_not_stopped(honest):
    assert set(verdicts(SOUND + honest)) <= {"supported", "opinion"}


def test_evidence_is_copied_from_the_snapshot_and_marked_outside_the_main_content():
    evidence = check("Exports rose [S2].").claims[0].evidence

    assert [(each.source, each.text, each.outside_main) for each in evidence[1:]] == [
        ("S2", "Exports rose 41% in the southern region.", False),
        ("S2", "A reader writes that imports tripled.", True),
    ]


@pytest.mark.parametrize("reference", [("S1", 3), ("S1", 99), ("S1", -7), ("S2", 1)])
def test_a_figure_must_stand_in_the_sentences_that_the_judge_relies_on(reference):
    answer = Answer(verdict="supported", sentences=[Reference(source=reference[0], number=reference[1])])

    (claim,) = check("Sales fell 14% [S1].", lambda _: [answer]).claims

    assert (claim.verdict, claim.unconfirmed) == ("unsupported", ("14%",))
    assert "14%" in claim.note


def test_the_hour_of_publication_confirms_no_figure():
    assert verdicts("It was out on 17 May 2021 [S1].\n\nIt has 17 shops [S1].") == ["supported", "unsupported"]
    assert verdicts("It was out on 30 May 2021 [S1].") == ["unsupported"]  # It came out at 09:30.


def test_support_needs_evidence_and_a_cited_figure_is_no_opinion():
    assert verdicts("Sales fell [S1].", lambda _: [Answer(verdict="supported")]) == ["unsupported"]
    assert verdicts("Sales fell 14% [S1].", always("opinion")) == ["unsupported"]


def test_argument_under_a_closing_citation_may_be_opinion():
    def judge(questions):
        return [always("opinion" if "worry" in asked.claim else "supported")([asked])[0] for asked in questions]

    assert verdicts("That should worry us. Sales fell 14%. [S1]", judge) == ["opinion", "supported"]


def test_dropping_a_citation_cannot_raise_the_rate():
    def judge(questions):
        return [Answer(verdict="unsupported")] * len(questions)

    assert verdicts("The firm was sold.\n\nIt fetched $3m.", judge) == ["uncited", "uncited"]


def test_repeating_a_supported_figure_costs_a_claim_but_does_not_block():
    result = check(SOUND + "That 14% drop in northern sales matters.")

    assert result.claims[-1].verdict == "uncited"
    assert passes(result)


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("Our build went from 40 minutes to 12.", "own"),
        ("We cut our build to 12 minutes.", "own"),
        ("Our build went from 40 minutes to 12. Sales fell. [S1]", "own"),
        ("Our build went from 40 minutes to 9.", "uncited"),
        ("Regulators fined 40 banks.", "uncited"),
        ("Our build went from 40 minutes to 12 [S1].", "unsupported"),
    ],
)
def test_the_authors_own_figures_need_no_citation(sentence, verdict):
    assert verdicts(sentence, own_text="Write about CI. Our **build** went from 40 minutes to 12.")[0] == verdict


def test_a_title_and_an_image_may_come_from_the_author():
    own = "Our build takes 40 minutes. ![Build times](/img/build.png)"

    assert verdicts("# The 40-minute build\n\n![Build times](/img/build.png)", own_text=own) == []


def test_math_is_not_a_figure_where_the_site_renders_it():
    assert verdicts("Think of $x^2 + 73$ here.", math=True) == ["opinion"]


def test_the_facts_and_their_round_trip():
    result = check("Sales fell 14% [S1].\n\nThat is sad.\n\nIt rose 9% [S2].\n\nIt closed [S7].\n\nIt fell 2%.")

    assert result.facts() == {
        "claims": 4,
        "supported": 1,
        "vouched": 0,
        "borrowed": 0,
        "pass_rate": 0.25,
        "contradicted": 0,
        "unretrieved": 1,
        "unconfirmed": 2,
        "opinion": 1,
        "own": 0,
    }
    assert Audit.model_validate_json(result.model_dump_json()) == result
    assert check("Sales rose [S1].", always("contradicted")).facts()["contradicted"] == 1
    assert check("").facts()["claims"] == 0


def test_an_edit_changes_only_its_own_key_and_the_next():
    def keys(markdown, sources=SOURCES):
        return [claim.key for claim in check(markdown, sources=sources).claims]

    article = "Sales fell [S1]. Staff stayed [S1]. Offices shut [S1]. Exports rose [S2]."
    before, edited = keys(article), keys(article.replace("stayed", "left"))
    refetched = keys(article, SOURCES | {"S2": source("Exports rose again.", "S2")})

    assert [old == new for old, new in zip(before, edited, strict=True)] == [True, False, False, True]
    assert [old == new for old, new in zip(before, refetched, strict=True)] == [True, True, True, False]


def test_the_judge_is_called_once_and_sees_the_right_part_of_a_long_source():
    filler = [f"Ordinary remark number {number} concerns the weather in general." for number in range(3000)]
    text = "\n".join([*filler[:2000], "The levy on barley", "It came to 7,450 crowns.", *filler[2000:]])
    calls = []

    check(
        "The barley levy was 7450 crowns [S1]. Sad.",
        lambda q: calls.append(q) or always("opinion")(q),
        {"S1": source(text)},
    )

    ((cited, uncited),) = calls
    assert "It came to 7,450 crowns." in [sentence.text for sentence in cited.excerpts[0].sentences]
    assert sum(len(sentence.text.split()) for sentence in cited.excerpts[0].sentences) <= 600
    assert uncited.excerpts == ()


def test_an_invented_link_is_found_amid_any_markdown():
    pieces = ["Sales", " fell", ". ", "\n", "\n\n", "> ", "- ", "# ", "[S1]", "[^a]", "\n[^a]: ", "[1]", "“", "”", '"']
    pieces += [
        "*",
        "(",
        ")",
        " | ",
        "\n|-|-|\n",
        "14%",
        "1.2.3",
        "—",
        "。",
        "三十万人",
        "\n## References\n",
        ":",
        "9" * 400,
    ]
    chance = random.Random(1)
    for _ in range(400):
        before, after = ("".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(2))
        markdown = f"{before} a [link]({INVENTED}) {after}"

        assert check(markdown, judge_by_wording).facts()["unretrieved"], markdown


def test_a_year_must_go_with_its_own_month_or_name():
    sources = {"S1": source("On 29 April 2014 he was chosen for the Baku 2015 Games and the 2016 Olympics.")}

    def verdict(text):
        return verdicts(f"{text} [S1].", sources=sources)[0]

    assert verdict("He was chosen in April 2014 for the 2016 Olympics") == "supported"
    assert verdict("He went to Baku in 2015") == "supported"
    assert verdict("He was chosen in April 2015") == verdict("He went to the 2015 Olympics") == "unsupported"


def test_a_rehearsal_on_an_earlier_draft_changes_no_question():
    def questions(markdown, padding, rehearsed=""):
        asked = []
        filler = "".join(f"\nSales in district {number} were steady all year." for number in range(200))
        sources = {"S1": replace(source(REPORT + filler + padding), digest="same")}
        rehearse(rehearsed, sources, math=False)
        check(markdown, lambda given: asked.extend(given) or always("supported")(given), sources)
        return asked

    earlier = "District 150 was watched. Sales were steady [S1].\n\nSales fell 14% [S1]."
    later = earlier.replace("150", "170")

    assert questions(later, "\n", rehearsed=earlier) == questions(later, "\n\n")
    assert questions(later, "\n")[1].excerpts != questions(earlier, "\n")[1].excerpts
