"""The verdict on a case: the judge's answer, where code does not overrule it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pipeline.citations.addresses import comparable
from pipeline.citations.cases import Case, subject_of
from pipeline.citations.confirming import unconfirmed_figures
from pipeline.citations.figures import Figure
from pipeline.citations.questions import Answer
from pipeline.citations.sources import NumberedText
from pipeline.citations.verdicts import CheckedClaim, Evidence, Verdict

_TERMS_SHARED_BY_A_RESTATEMENT = 2
_BIBLIOGRAPHIC = re.compile(
    r"(?:\b(?:pp?|vol|no|doi|arxiv|isbn)[.:]? ?[\d./–-]*|\d\(|\d\)[:,] ?[\d–-]*|\b(?:accessed|retrieved)\b.{0,20})$",
    re.I,
)
_DEFAULT_NOTES = {
    "partial": "The source supports only part of this. Say only what it says.",
    "unsupported": "The source does not say this. Cite one that does, or cut it.",
    "contradicted": "The source says otherwise. Correct this, or cut it.",
}


@dataclass(frozen=True)
class Established:
    """What the rest of the article may repeat without a citation of its own."""

    supported: Sequence[CheckedClaim]
    own: NumberedText
    retrieved: Sequence[NumberedText]


def rule_on_cited(case: Case, answer: Answer) -> CheckedClaim:
    located = {quotation: _locate(quotation, case) for quotation in case.quotations}
    quoted = [evidence for found in located.values() for evidence in found]
    pointed = _copy_evidence(case, answer)
    # A number in a sentence that does not bear the claim out is a coincidence.
    relied_on = quoted + pointed if answer.verdict in ("supported", "partial") else quoted
    figures = _unconfirmed_by(relied_on, case, answer)
    quotations = [quotation for quotation, found in located.items() if not found]
    verdict: Verdict = answer.verdict
    if verdict == "supported" and (figures or quotations or not relied_on):
        verdict = "unsupported"
    if verdict == "opinion" and case.is_factual:
        verdict = "unsupported"
    if case.is_own and verdict not in ("supported", "contradicted"):
        return _checked(case, "own")
    if answer.is_unsure and case.claim.covered_by and not case.is_factual:
        return _checked(case, "opinion", "Offline, a sentence with no citation of its own is not assessed.")
    faults = _faults(figures, quotations, f"what {_listed([source.id for source in case.sources])} says on this")
    note = " ".join(filter(None, [answer.note, *faults])) or _DEFAULT_NOTES.get(verdict, "")
    if case.claim.covered_by and verdict in _DEFAULT_NOTES:
        note += " It has no citation of its own, so it was checked against the one that covers its paragraph."
    return _checked(case, verdict, note, figures, quotations, evidence=pointed + quoted)


def rule_on_unretrieved(case: Case, causes: Mapping[str, str]) -> CheckedClaim:
    """`causes` says, by comparable address, why a page that was asked for gave no text."""
    failed = {target: causes[comparable(target)] for target in case.unretrieved if comparable(target) in causes}
    notes = [f"{target} could not be read: {cause.rstrip('.')}." for target, cause in failed.items()]
    notes += ["Mend the link, or cite another source."] if failed else []
    if unknown := [target for target in case.unretrieved if target not in failed]:
        notes.append(f"Nothing was retrieved for {_listed(unknown)}. Cite a source that was, or cut this.")
    return _checked(case, "unreachable", " ".join(notes))


def rule_on_uncited(case: Case, answer: Answer | None, established: Established) -> CheckedClaim:
    if case.is_own:
        return _checked(case, "own")
    if answer and answer.verdict == "opinion":
        return _checked(case, "opinion", answer.note)
    subject = subject_of(case.claim.text)
    restated = [
        claim.text
        for claim in (established.supported if case.firm_figures else ())
        if len(subject & subject_of(claim.text)) >= _TERMS_SHARED_BY_A_RESTATEMENT
    ]
    figures = unconfirmed_figures(case.firm_figures, restated)
    quotations = _in_no_text(case.quotations, established)
    stated = f"gives {' and '.join(dict.fromkeys(each.as_written for each in figures))}" if figures else "states a fact"
    note = " ".join([f"This {stated} and cites nothing. Cite its source, or cut it.", *_faults((), quotations, "")])
    return _checked(case, "uncited", note, figures, quotations)


def rule_on_label(case: Case, established: Established) -> CheckedClaim | None:
    """A heading, caption or reference is not judged, but may hold no figure or quotation of its own."""
    texts = [claim.text for claim in established.supported] + established.own.sentences
    texts += [source.title for source in case.sources]
    figures = case.firm_figures
    if case.claim.place == "table header":
        texts += [evidence.text for claim in established.supported for evidence in claim.evidence]
    if case.claim.place == "reference":
        figures = [figure for figure in figures if not _is_bibliographic(figure, case)]
    figures = unconfirmed_figures(figures, texts, [source.published for source in case.sources]) if figures else []
    is_a_title = case.claim.place in ("reference", "caption")
    quotations = _in_no_text(() if is_a_title else case.quotations, established)
    if not figures and not quotations:
        return None
    faults = _faults(figures, quotations, "any supported sentence of the article")
    return _checked(case, "uncited", " ".join([f"In this {case.claim.place}:", *faults]), figures, quotations)


def _is_bibliographic(figure: Figure, case: Case) -> bool:
    if figure.percentages or figure.currency:
        return False
    if figure.is_year and any(figure.text in source.text + source.url for source in case.sources):
        return True
    return bool(_BIBLIOGRAPHIC.search(figure.before) or re.match(r"\(\d+\)", figure.after))


def _unconfirmed_by(evidence: Sequence[Evidence], case: Case, answer: Answer) -> list[Figure]:
    used = [source for source in case.sources if any(sentence.source == source.id for sentence in evidence)]
    texts = [sentence.text for sentence in evidence] + [source.title for source in used]
    figures = case.firm_figures if answer.verdict == "opinion" else case.figures
    return unconfirmed_figures(figures, texts, [source.published for source in used], answer.derivations)


def _copy_evidence(case: Case, answer: Answer) -> list[Evidence]:
    snapshots = {source.id: source.snapshot for source in case.sources}
    return [
        _evidence(reference.source, snapshots[reference.source], reference.number)
        for reference in answer.sentences
        if reference.source in snapshots and 0 <= reference.number < len(snapshots[reference.source].sentences)
    ]


def _locate(quotation: str, case: Case) -> list[Evidence]:
    for source in case.sources:
        snapshot = source.snapshot
        if numbers := snapshot.wording.locate(quotation):
            return [_evidence(source.id, snapshot, number) for number in numbers]
    return []


def _evidence(source: str, snapshot: NumberedText, number: int) -> Evidence:
    text = snapshot.sentences[number]
    return Evidence(source=source, number=number, text=text, outside_main=snapshot.is_outside_main(number))


def _in_no_text(quotations: Sequence[str], established: Established) -> list[str]:
    texts = [*established.retrieved, established.own]
    return [quotation for quotation in quotations if not any(text.wording.locate(quotation) for text in texts)]


def _faults(figures: Sequence[Figure], quotations: Sequence[str], where: str) -> list[str]:
    faults = [
        f"“{quotation}” is not a source's exact wording. Quote exactly, or paraphrase." for quotation in quotations
    ]
    if figures:
        listed = _listed([figure.as_written for figure in figures])
        faults.append(f"Could not find {listed} in {where}. Use the source's own figure, or cut it.")
    return faults


def _listed(items: Sequence[str]) -> str:
    return " or ".join(dict.fromkeys(item or "an empty link" for item in items))


def _checked(
    case: Case,
    verdict: Verdict,
    note: str = "",
    figures: Sequence[Figure] = (),
    quotations: Sequence[str] = (),
    evidence: Sequence[Evidence] = (),
) -> CheckedClaim:
    return CheckedClaim(
        text=case.claim.text or " ".join(case.claim.cites),
        line=case.claim.line,
        verdict=verdict,
        cites=tuple(dict.fromkeys(case.claim.cites + case.claim.covered_by)),
        sources=tuple(source.id for source in case.sources),
        evidence=tuple(sorted(set(evidence), key=lambda sentence: (sentence.source, sentence.number))),
        unretrieved=case.unretrieved,
        unconfirmed=(*(figure.as_written for figure in figures), *quotations),
        note=note,
    )
