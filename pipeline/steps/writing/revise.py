"""Revision by edits: of a step's own last text, or of the draft that a `revise` step reads."""

import re
from dataclasses import replace
from typing import Any

from memory.words import count_words
from pipeline.agents.briefing import Excerpt
from pipeline.citations.prose import body_words
from pipeline.citations.substance import changes_of_substance
from pipeline.library.sentences import split_sentences
from pipeline.llm.messages import Json
from pipeline.models import Artifact
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.excerpts import excerpts, fitted
from pipeline.steps.schemas import Edit
from pipeline.steps.tools.toolbox import tools_for
from pipeline.steps.writing.editing import EditableText, Edited, edit, style_breaches, tidied
from pipeline.steps.writing.shares import Share, shares_of
from pipeline.threads import side_by_side
from pipeline.wording import counted

MOST_POINTS = 20
WORDS_A_PARAGRAPH = 400  # Of evidence, for each one that was faulted.
SIDE_BY_SIDE = (
    "You are given some parts of the draft. Colleagues are mending the others at this moment, from the same feedback. "
    "Where a point spans parts, do the part of it that falls in yours."
)


def revise_input(assignment: Assignment) -> Outcome:
    original = assignment.inputs[0]
    edited = revise(assignment, assignment.previous or original, assignment.prompt("work"), leave_out=original)
    outcome = revised(assignment, edited)
    if not assignment.step.surface_only:
        return outcome
    changes = changes_of_substance(original.text, edited.text)
    name = f"{assignment.step.name}_changes.md"
    if not changes and name not in assignment.files:
        return outcome
    found = f"{counted(len(changes), 'change')} of substance"
    report = "\n".join([f"{found} from {original.name}.\n", *(f"- {change}" for change in changes)]) + "\n"
    return replace(
        outcome, summary=f"{outcome.summary} {found}: see {name}.", artifacts=outcome.artifacts | {name: report}
    )


def revise(
    assignment: Assignment,
    draft: Artifact,
    prompt: str,
    *,
    leave_out: Artifact | None = None,
    schema: Json | None = None,
) -> Edited:
    assignment.report("Revising")
    others = {each.name: each.text for each in assignment.inputs if each not in (draft, leave_out)}
    # The points to mend pick evidence too, so that the reviser sees what the first draft may have lacked.
    said = [*(each.text for each in assignment.feedback), *others.values()]
    points = [line for text in said for line in text.splitlines() if len(line) > 40]
    queries = [*assignment.editor_notes, *points[:MOST_POINTS], assignment.brief, *assignment.queries]
    origin = (
        f"It is {'your own last version of ' if draft == assignment.previous else ''}{draft.name}. Give your edits."
    )
    again = " If it needs nothing more, give none." if assignment.stage.iterations else ""

    def ask(words: int) -> Edited:
        has_evidence = assignment.step.evidence or assignment.step.kind == "draft"
        shown = excerpts(assignment.sources, queries, words) if has_evidence else map(Excerpt, assignment.sources)
        briefing = assignment.briefing(excerpts=list(shown), artifacts=others, instruction=origin + again)
        return edit(
            assignment, "revise", draft.text, briefing, prompt=prompt, schema=schema, tools=tools_for(assignment)
        )

    edited = fitted(ask, assignment.sources, assignment.number("evidence_words"))[0]
    return replace(edited, text=tidied(assignment, edited.text))


def revise_by_sections(assignment: Assignment, draft: Artifact) -> Edited:
    """Side by side where each point of the feedback has its place. An editor's note may concern anything."""
    editable = EditableText(assignment, "revise", draft.text, f"{assignment.prompt('revise')}\n\n{SIDE_BY_SIDE}")
    shares = (
        [] if assignment.editor_notes or assignment.offline else shares_of(editable.paragraphs, assignment.feedback)
    )
    if not shares:
        return revise(assignment, draft, assignment.prompt("revise"))
    assignment.report(f"Revising {len(shares)} parts")
    texts = editable.paragraphs.texts()
    cited = set(re.findall(r"\bS\d+\b", draft.text))
    common = assignment.briefing(
        excerpts=[Excerpt(source) for source in assignment.sources if source.cite_id in cited],
        artifacts={each.name: each.text for each in assignment.inputs},
        has_siblings=True,
    )

    def mend(share: Share) -> list[Edit]:
        def ask(words: int) -> Any:
            queries = [sentence for number in share.faulted for sentence in split_sentences(texts[number - 1])]
            wanted = WORDS_A_PARAGRAPH * len(share.faulted)
            evidence = excerpts(assignment.sources, queries, min(words, wanted), broad=False)
            told = f"Yours are {share}: give edits for those alone."
            return editable.ask(replace(common, own_excerpts=evidence, instruction=told), own=share.paragraphs)

        return editable.allowed(
            fitted(ask, assignment.sources, assignment.number("evidence_words"))[0], share.paragraphs
        )

    edited = editable.result([each for edits in side_by_side(mend, shares) for each in edits], {})
    return replace(edited, text=tidied(assignment, edited.text))


def revised(assignment: Assignment, edited: Edited) -> Outcome:
    outcome = written(assignment, edited.text, f"Revised with {counted(edited.edits, 'edit')}")
    if assignment.stage.iterations and not edited.edits:
        return replace(
            outcome, artifacts={}, summary=f"Found nothing more to change: {outcome.facts['words']:,} words."
        )
    return replace(outcome, finished=not edited.edits)


def written(assignment: Assignment, text: str, what_was_done: str) -> Outcome:
    words = body_words(text) if assignment.writes_the_result or assignment.step.gate else count_words(text)
    faults = style_breaches(assignment, text) if assignment.writes_the_result else []
    left = f" {counted(len(faults), 'breach', 'breaches')} of the style guide left." if faults else ""
    facts = {"words": words, "style_breaches": len(faults)}
    return Outcome(f"{what_was_done}: {counted(words, 'word')}.{left}", {assignment.step.writes: text}, dict(facts))
