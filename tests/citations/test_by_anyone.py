"""Articles of which nothing is known but the text."""

import pytest

from pipeline.citations.manuscripts import prose_of
from pipeline.citations.matching import judge_by_wording
from tests.citations.desk import always, check, verdicts

ESSAY = """# Notes from 2023, and 7 mistakes

I ran a bakery for 12 years. The oven cost $4,000 and paid for itself in 14 months. Margins never rose above 6%.

Our last three winters went like this:

| Year | Loaves |
|---|---|
| 2021 | 41,000 |

My landlord told me “nobody buys bread in this street any more”. Suppose you have 300 customers a day.

Small shops are worth the trouble. See [my earlier post](/posts/rent) or [write to me](mailto:a@example.org).

![The shop in 2015](/shop.png)

That $4,000 oven paid for itself many times.
"""


def test_an_essay_of_argument_and_the_authors_own_figures_has_nothing_to_score():
    result = check(ESSAY, own_text=None)

    assert {claim.verdict for claim in result.claims} == {"own", "opinion"}
    assert (result.facts()["claims"], result.facts()["pass_rate"]) == (0, 1)


@pytest.mark.parametrize(
    "text",
    [
        "Bread sales fell 41% in 2023.",
        "I think that 41% of bakeries will close.",
        "We all know that wheat rose 41%.",
        "I read that wheat rose 41%.",
        "Our planet has warmed by 1.2 degrees.",
        "World War I killed 20 million.",
        "The song “I Want My Bread” sold 41,000 copies.",
        "I ran a bakery. Germany installed 41,000 ovens.",
        "I ran a bakery. Studies put the failure rate at 41%.",
        "I ran a bakery.\n\nThe trade shrank by 41%.",
        "According to the ministry, we eat 41 kg a year.",
        "# Sales up 41%",
    ],
)
def test_a_figure_about_the_world_needs_a_source(text):
    assert verdicts(text, own_text=None)[-1] == "uncited"


def test_the_first_person_does_not_excuse_a_figure_from_its_citation():
    link = "[the report](https://example.org/a)"

    assert verdicts(f"I found a fall of 41% in {link}.", own_text=None) == ["unsupported"]
    assert verdicts(f"I keep {link} on my desk.", always("unsupported"), own_text=None) == ["own"]


MDX = """\ufeff---\r
title: "Trade, up 99%"\r
---\r
import Chart from '../chart'
export const meta = {
  width: 640,
}

{/* 55% is a note to self */}
<!-- and so is
66% -->
<Callout type="info" data={{ from: 1990 }}>

    Sales fell 14%, says <a href="https://example.org/a">the <b>report</b></a>.

</Callout>

<Chart
  points={[12, 13]}
/>

Exports rose 41%.<sup>1</sup> Write `<Chart size={77} />` for a chart.

```jsx
<p>It is 88%.</p>
```

## References

1. <https://example.org/b>
"""


def test_front_matter_and_components_are_not_prose_and_lines_stay_true():
    claims = check(prose_of(MDX), own_text=None).claims

    assert [(claim.line, claim.verdict, claim.text) for claim in claims] == [
        (14, "supported", "Sales fell 14%, says the report."),
        (22, "supported", "Exports rose 41%."),
        (22, "opinion", "Write <Chart size={77} /> for a chart."),
    ]


@pytest.mark.parametrize(
    "cited",
    ["{} ([source]({})).", "{} ([Northern Trade, 2021]({})).", "{} [source]({}).", "{}. [Source]({})",
     "“{}.” ([source]({}))", "“{}” [link]({})", "> {}. [source]({})", "[The report]({1}) says: “{0}.”",
     "Trade is hard. {} [[1]]({})."],
)  # fmt: skip
def test_offline_a_links_label_and_an_argument_do_not_count_against_a_faithful_quotation(cited):
    text = cited.format("Sales fell 14% in the northern region", "https://example.org/a")

    facts = check(text, judge_by_wording, own_text=None).facts()

    assert (facts["claims"], facts["supported"]) == (1, 1)


def test_a_figure_in_a_links_words_is_still_checked():
    assert verdicts("Sales fell ([by 41%](https://example.org/a)).", own_text=None) == ["unsupported"]
