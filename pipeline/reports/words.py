"""An audit in words, for the reviser, the reviewers and the editor."""

from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.citations.audit import Audit, CheckedClaim
from pipeline.citations.verdicts import Evidence, Lead
from pipeline.wording import counted

EVIDENCE_SHOWN = 3
_FAULTS = {
    "vouched": "more vouched for by an editor",
    "contradicted": "contradicted",
    "unretrieved": "citing what could not be retrieved",
    "unconfirmed": "with an unconfirmed figure or quotation",
    "borrowed": "in a source's words without quote marks",
}


def summary(audit: Audit) -> str:
    facts = audit.facts()
    opening = "No sentence needs a source: it is all opinion, or the author's own word"
    if claims := int(facts["claims"]):
        rate = f"{facts['pass_rate']:.0%}{' pass' if facts['vouched'] else ''}"
        opening = f"{facts['supported']} of {counted(claims, 'claim')} supported ({rate})"
    return "; ".join([opening, *(f"{facts[fact]} {words}" for fact, words in _FAULTS.items() if facts[fact])]) + "."


def label(claim: CheckedClaim) -> str:
    """One word for what an editor should make of a claim."""
    if claim.vouched and claim.verdict != "supported":
        return "vouched"
    return "borrowed" if claim.is_problem and not claim.fails else claim.verdict


def advice(claim: CheckedClaim) -> list[str]:
    """What is wrong and what would mend it."""
    borrowed = [
        f"“{each.words}” is {each.source}'s own wording. Quote and cite it, or say it in your own words."
        for each in claim.borrowed
    ]
    nothing_found = ["No other source for it was found."] if claim.leads == () and claim.fails else []
    return [claim.note] * claim.fails + borrowed * (not claim.vouched) + nothing_found


def lead_in_words(lead: Lead) -> str:
    source = f"{lead.source}, “{lead.title}”{f' ({lead.url})' if lead.url else ''},"
    says = " ".join(each.text for each in lead.evidence[:EVIDENCE_SHOWN])
    return f"{source} {'would carry' if lead.carries else 'contradicts'} it: {says}"


def problems(audit: Audit) -> list[dict[str, Any]]:
    return [
        {
            "paragraph": claim.paragraph,
            "verdict": label(claim),
            "claim": claim.text,
            "problem": " ".join([*advice(claim), *map(lead_in_words, claim.leads or ())]),
            "evidence": list(_quoted(claim.evidence)),
        }
        for claim in audit.claims
        if claim.is_problem
    ]


def report(audit: Audit, note: str = "") -> str:
    faulty = [_entry(f"¶{each.paragraph}, {label(each)}", each) for each in audit.claims if each.is_problem]
    # These are not faults, so they do not begin as those do: whoever cuts by this report leaves them.
    own = [each for each in audit.claims if each.leads and not each.is_problem]
    sections = {
        "To mend": faulty,
        "The author's own figures, and what sources say": [_entry(f"In ¶{each.paragraph}", each) for each in own],
        "Vouched for by an editor, and to be left as they are": [
            f"- In ¶{each.paragraph}: {each.text}" for each in audit.claims if each.vouched
        ],
    }
    listed = (block for heading, entries in sections.items() if entries for block in (f"## {heading}", *entries))
    return "\n\n".join(filter(None, [summary(audit), _unscored(audit), note, *listed])) + "\n"


def _unscored(audit: Audit) -> str:
    facts = audit.facts()
    kinds = {"opinion": "of opinion", "own": "on the author's own word"}
    parts = [f"{counted(int(facts[fact]), 'sentence')} {words}" for fact, words in kinds.items() if facts[fact]]
    return f"Not scored: {' and '.join(parts)}." if parts else ""


def _entry(heading: str, claim: CheckedClaim) -> str:
    says = [f"The source says: {sentence}" for sentence in _quoted(claim.evidence)] if claim.fails else []
    lines = [*advice(claim), *says, *map(lead_in_words, claim.leads or ())]
    return "\n".join([f"- {heading}: {claim.text}", *(f"  - {line}" for line in lines)])


def _quoted(evidence: Sequence[Evidence]) -> Iterator[str]:
    for each in evidence[:EVIDENCE_SHOWN]:
        yield f"[{each.source}] {each.text}{' (outside its main text, perhaps in a comment)' * each.outside_main}"
