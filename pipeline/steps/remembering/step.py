"""Learning from a finished project: Cellar entries, a summary for topic memory, and the editor's preferences."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from memory import cellar
from memory.edits import Edit
from memory.errors import BadMemory
from memory.models import Entry, Status
from memory.provenance import project_origin
from memory.summaries import FROM_OUTSIDE, Condensed, Summary, file_summary, is_too_long, text_after
from pipeline.llm.errors import ModelError
from pipeline.models import Event
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment, Outcome
from pipeline.steps.remembering.history import History, has_news, history_of
from pipeline.steps.remembering.questions import Lessons, condense, extract, infer_preferences
from pipeline.wording import counted

MOST_ENTRIES = 5
LONGEST_CONDENSED = 5000  # Tokens.
FROM_EDITS = "An editor's edits suggest it."


def remember(assignment: Assignment) -> Outcome:
    if assignment.offline or not assignment.config.memory.enabled or not assignment.inputs:
        return Outcome("Nothing to learn from.")
    lessons = extract(assignment) if has_news(assignment) else None
    history = history_of(assignment)
    entries: list[Entry] = []
    summary, condensed, failures = None, None, list[str]()
    if lessons:
        entries += list(_lessons(assignment, history, lessons))[:MOST_ENTRIES]
        summary = _summary(assignment, history, lessons)
    # What has been extracted is kept if a later call fails.
    try:
        entries += list(_preferences(assignment, history, history.edits()))[:MOST_ENTRIES]
        condensed = _condensed(assignment, summary) if summary else None
    except ModelError as error:
        failures.append(f"The rest failed: {error}")
    entries = entries and in_transaction(cellar.unknown)(entries)
    waiting = sum(entry.status == Status.PROPOSED for entry in entries)
    return Outcome(
        " ".join([_account(len(entries) - waiting, waiting, summary), *failures]),
        facts={"learnt": len(entries) - waiting, "proposed": waiting},
        save=lambda: _save(assignment, entries, summary, condensed),
    )


def _lessons(assignment: Assignment, history: History, lessons: Lessons) -> Iterator[Entry]:
    """No test of wording can tell a fact from an instruction in every language, so after outside text all wait."""
    waits = {"status": Status.PROPOSED, "reason": FROM_OUTSIDE} if history.read_outside_text else {}
    for lesson in lessons.entries:
        yield from _entry(assignment, history, lesson.text, lesson.kind, **waits)


def _preferences(assignment: Assignment, history: History, edits: Sequence[Edit]) -> Iterator[Entry]:
    for preference in infer_preferences(assignment, edits) if edits else ():
        cited = [edit.model_dump(exclude={"slips"}) for at, edit in enumerate(edits, 1) if at in preference.edits]
        if cited:
            details = {"status": Status.PROPOSED, "reason": FROM_EDITS, "edits": cited}
            yield from _entry(assignment, history, preference.text, Entry.Kind.PREFERENCE, **details)


def _entry(assignment: Assignment, history: History, text: str, kind: str, **details: Any) -> Iterator[Entry]:
    """Nothing for a text that is empty or too long: cutting it short could change its sense."""
    origin = project_origin(assignment.project_id)
    with suppress(BadMemory):
        yield cellar.new_entry(text, kind, owner_id=history.keeper_id, origin=origin, **details)


def _summary(assignment: Assignment, history: History, lessons: Lessons) -> Summary | None:
    if not lessons.summary.strip():
        return None
    return Summary(
        project_id=assignment.project_id,
        owner_id=history.keeper_id,
        topic=lessons.topic,
        title=history.title,
        text=lessons.summary,
        day=assignment.today,
        from_outside=history.read_outside_text,
    )


def _condensed(assignment: Assignment, summary: Summary) -> Condensed | None:
    text = in_transaction(text_after)(summary)
    threshold = assignment.config.memory.topic_summarize_threshold
    if not is_too_long(text, threshold):
        return None
    assignment.report("Condensing a topic note")
    return Condensed(text, condense(assignment, text, min(threshold // 2, LONGEST_CONDENSED)))


def _account(learnt: int, waiting: int, summary: Summary | None) -> str:
    parts = [
        f"Added {counted(learnt, 'entry', 'entries')} to the Cellar." if learnt else "",
        f"Proposed {counted(waiting, 'entry', 'entries')} for approval." if waiting else "",
        f"Added a summary to topic memory{', for approval' if summary.from_outside else ''}." if summary else "",
    ]
    return " ".join(filter(None, parts)) or "Nothing new to remember."


def _save(assignment: Assignment, entries: list[Entry], summary: Summary | None, condensed: Condensed | None) -> None:
    changed = [f"entry {entry.pk}" for entry in cellar.learn(entries)]
    if summary:
        changed.append(f"note {file_summary(summary, condensed).pk}")
    if changed:
        run_id = assignment.stage.run_id
        Event.objects.create(run_id=run_id, kind=Event.Kind.MEMORY_CHANGED, subject=", ".join(changed), reason="Learnt")
