"""An audit in words, for the reviser, the reviewers and the editor."""

from typing import Any

from pipeline.citations.audit import Audit, CheckedClaim
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.wording import counted

EVIDENCE_SHOWN = 3


def summary(audit: Audit) -> str:
    facts = audit.facts()
    if not facts["claims"]:
        return "The text cites nothing, so nothing in it is supported."
    faults = {
        "contradicted": facts["contradicted"],
        "citing what was never retrieved": facts["unretrieved"],
        "with an unconfirmed figure or quotation": facts["unconfirmed"],
        "in a source's words without quote marks": facts["borrowed"],
    }
    supported = f"{facts['supported']} of {counted(int(facts['claims']), 'claim')} supported ({facts['pass_rate']:.0%})"
    return "; ".join([supported, *(f"{count} {fault}" for fault, count in faults.items() if count)]) + "."


def problems(audit: Audit, text: str) -> list[dict[str, Any]]:
    paragraphs = Paragraphs(text)
    return [
        {
            "paragraph": paragraphs.number_at(claim.line),
            "verdict": claim.verdict if claim.fails else "borrowed",
            "claim": claim.text,
            "problem": _problem(claim),
            "evidence": [f"[{each.source}] {each.text}" for each in claim.evidence[:EVIDENCE_SHOWN]],
        }
        for claim in audit.claims
        if claim.is_problem
    ]


def _problem(claim: CheckedClaim) -> str:
    borrowed = [
        f"“{each.words}” is {each.source}'s own wording. Quote and cite it, or say it in your own words."
        for each in claim.borrowed
    ]
    return " ".join([claim.note] * claim.fails + borrowed)


def report(audit: Audit, text: str) -> str:
    entries = [
        "\n".join(
            [
                f"- ¶{each['paragraph']}, {each['verdict']}: {each['claim']}",
                f"  - {each['problem']}",
                *(f"  - The source says: {sentence}" for sentence in each["evidence"]),
            ]
        )
        for each in problems(audit, text)
    ]
    return "\n\n".join([summary(audit), *entries]) + "\n"
