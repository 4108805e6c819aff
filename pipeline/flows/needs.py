"""What a gate still asks for, in words that follow "It needs". The stage's own summary says what was found."""

from collections.abc import Sequence

from pipeline.flows.conditions import Condition, Facts, Scalar

AT_LEAST = {
    "sources": "{:,g} or more distinct sources",
    "words": "at least {:,g} words",
    "score": "a score of at least {:g}",
    "pass_rate": "at least {:.0%} of the claims supported",
}
EXACTLY: dict[tuple[str, Scalar], str] = {
    ("has_topic", True): "a topic",
    ("needs_research", False): "sources that can carry the article",
    ("style_breaches", 0): "a text that keeps to the style guide",
    ("contradicted", 0): "no claim that its source contradicts",
    ("unretrieved", 0): "no citation of a source that could not be retrieved",
    ("unconfirmed", 0): "every figure and quotation confirmed",
    ("borrowed", 0): "quote marks round a source's own words",
    ("decision", "publish"): "a decision to publish",
    ("valid", True): "valid MDX",
    ("deployed", True): "a deployment that succeeds",
}
RELATIONS = {"==": "", "!=": "other than ", ">=": "at least ", "<=": "at most ", ">": "over ", "<": "under "}


def need(condition: Condition, facts: Facts) -> str:
    fact, operator, wanted = condition.fact, condition.operator, condition.wanted(facts)
    if (fact, operator, wanted) == ("claims", ">=", 1):
        return "a claim that can be checked"
    if operator == ">=" and fact in AT_LEAST and isinstance(wanted, int | float):
        return AT_LEAST[fact].format(wanted)
    if operator == "==" and wanted is not None and (fact, wanted) in EXACTLY:
        return EXACTLY[fact, wanted]
    return f"{fact} to be {RELATIONS[operator]}{_spelled(wanted)} (it is {_spelled(facts.get(fact))})"


def needs_sentence(needs: Sequence[str]) -> str:
    listed = ", and ".join(filter(None, [", ".join(needs[:-1]), *needs[-1:]]))
    return listed and f"It needs {listed}."


def _spelled(value: Scalar | None) -> str:
    if value is None or isinstance(value, str):
        return "unknown" if value is None else value
    return str(value).lower() if isinstance(value, bool) else str(round(value, 3))
