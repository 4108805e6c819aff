"""Why a gate stopped a run, in one sentence that sets what was found against what is needed."""

from pipeline.flows.conditions import Condition, Facts
from pipeline.flows.describing import title_of
from pipeline.flows.flow import Step
from pipeline.flows.needs import need
from pipeline.wording import counted

TOO_LITTLE = {
    "sources": "it found {found:,g} of the {wanted:,g} distinct sources that it needs",
    "words": "the text has {found:,g} of the {wanted:,g} words that it needs",
    "score": "the score is {found:g} and must be at least {wanted:g}",
    "pass_rate": "{found:.1%} of the claims are supported and {wanted:.1%} must be",
}
FAULTS = {
    "contradicted": ("claim is contradicted by its source", "claims are contradicted by their sources"),
    "unretrieved": ("citation is of a source that was not read", "citations are of sources that were not read"),
    "unconfirmed": ("claim has an unconfirmed figure or quotation", "claims have an unconfirmed figure or quotation"),
    "borrowed": ("sentence uses a source's words unquoted", "sentences use a source's words unquoted"),
    "style_breaches": ("breach of the style guide is left", "breaches of the style guide are left"),
}


def stop_message(step: Step, facts: Facts, summary: str = "") -> str:
    """The sentence, and then whatever else the step had to say."""
    unmet = [condition for condition in step.gate if not condition.holds(facts)]
    measured = [_measured(condition, facts) for condition in unmet]
    *others, last = [said or f"it needs {need(each, facts)}" for each, said in zip(unmet, measured, strict=True)]
    reasons = f"{', '.join(others)}, and {last}" if others else last
    rest = _after_the_figures(summary) if any(measured) else summary
    return f"{title_of(step.name)} stopped the run because {reasons}. {rest}".strip()


def _after_the_figures(summary: str) -> str:
    """A step's summary opens with what it measured: "2 distinct sources.", "Score: 5.5.", "Drafted: 900 words."."""
    opening, _, rest = summary.partition(". ")
    return rest if any(map(str.isdigit, opening)) else summary


def _measured(condition: Condition, facts: Facts) -> str:
    fact, found, wanted = condition.fact, facts.get(condition.fact), condition.wanted(facts)
    if not (isinstance(found, int | float) and isinstance(wanted, int | float)):
        return ""
    if (fact, found) == ("deployed", False):
        return "it could not deploy the post"
    if (fact, found, condition.operator) == ("sources", 0, ">="):
        return f"it found no sources and needs at least {wanted:,g}"
    if condition.operator == ">=" and fact in TOO_LITTLE:
        return TOO_LITTLE[fact].format(found=found, wanted=wanted).replace(".0%", "%")
    return counted(int(found), *FAULTS[fact]) if fact in FAULTS and (condition.operator, wanted) == ("==", 0) else ""
