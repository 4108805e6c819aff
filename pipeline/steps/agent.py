"""An agent that is only a prompt, and perhaps a schema and tools."""

import json
from dataclasses import replace
from typing import Any

import yaml

from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing, Excerpt
from pipeline.agents.conversation import Answer
from pipeline.llm.messages import Json
from pipeline.models import Artifact
from pipeline.steps.assignment import Assignment, Judgement, Outcome
from pipeline.steps.excerpts import excerpts, fitted
from pipeline.steps.live_text import LiveText
from pipeline.steps.paragraphs import Paragraphs, check_readable, locked_in
from pipeline.steps.readable import as_markdown
from pipeline.steps.schemas import TEXT, asks_for_text, improvable, with_edits
from pipeline.steps.tools.toolbox import tools_for
from pipeline.steps.writing.editing import style_breaches, tidied
from pipeline.steps.writing.revise import revise, revised, written

LONGEST_FACT = 100
MOST_QUERIES = 30


def work(assignment: Assignment) -> Outcome:
    step = assignment.step
    schema = assignment.flow.output_schema(step)
    if asks_for_text(schema) and not step.reviews and (draft := _text_to_edit(assignment)):
        edited = revise(assignment, draft, assignment.prompt("work"), schema=with_edits(schema) if schema else None)
        return _with_fields(revised(assignment, edited), edited.text, edited.fields)
    if not assignment.stage.iterations:
        answer = _ask(assignment, schema)
        return _from_answer(assignment, answer.data if schema else {TEXT: answer.text}, schema)
    improved = _ask(assignment, improvable(schema)).data["improved"]
    if improved is None:
        return Outcome("Found nothing to improve.", facts=assignment.stage.metrics, feedback=assignment.stage.feedback)
    return _from_answer(assignment, improved, schema)


def _text_to_edit(assignment: Assignment) -> Artifact | None:
    """Its own last text, or else a draft with locked paragraphs, which writing afresh would lose."""
    locked = (each for each in assignment.inputs if locked_in(each.text, assignment.locked))
    return assignment.previous or (next(locked, None) if assignment.writes_the_result else None)


def _ask(assignment: Assignment, schema: Json | None) -> Answer:
    step = assignment.step
    hints = {"reviews": step.reviews, "is_article": assignment.writes_the_result}

    def ask(words: int) -> Answer:
        task = Task("work", _briefing(assignment, words), schema, _check, tools_for(assignment), 16_000, hints=hints)
        return assignment.ask(task if schema or step.reviews else replace(task, on_text=LiveText(assignment).part()))

    if not step.evidence:
        return ask(0)
    return fitted(ask, assignment.sources, assignment.number("evidence_words"))[0]


def _may_review_again(assignment: Assignment) -> bool:
    """A reviewer who may send work back more than once is expected to do so."""
    edges = assignment.flow.edges_from(assignment.step.name)
    return assignment.step.reviews and any(edge.backward and edge.limit != 1 for edge in edges)


def _check(answer: Any) -> None:
    text = answer if isinstance(answer, str) else answer.get(TEXT)
    if isinstance(text, str):
        check_readable(text.strip() + "\n")  # As it will be saved, so that it is parsed once.


def _briefing(assignment: Assignment, words: int) -> Briefing:
    artifacts = {artifact.name: artifact.text for artifact in assignment.inputs}
    if assignment.step.reviews and not (reviewed := assignment.inputs[0]).name.endswith(".json"):
        artifacts[reviewed.name] = Paragraphs(reviewed.text).numbered()
        if faults := style_breaches(assignment, reviewed.text):
            artifacts["style breaches that code found"] = "\n".join(faults)
    if assignment.previous:
        artifacts["your previous answer"] = assignment.previous.text
    if not words:
        listed = [Excerpt(source) for source in assignment.sources]
        return assignment.briefing(artifacts=artifacts, excerpts=listed, recurs=_may_review_again(assignment))
    cited = [line for each in assignment.inputs for line in each.text.splitlines() if "[S" in line]
    queries = [assignment.brief, *assignment.queries, *cited[:MOST_QUERIES]]
    return assignment.briefing(artifacts=artifacts, excerpts=excerpts(assignment.sources, queries, words))


def _from_answer(assignment: Assignment, data: Json, schema: Json | None) -> Outcome:
    name = assignment.step.writes
    if asks_for_text(schema):
        text = tidied(assignment, data[TEXT].strip() + "\n")
        outcome, fields = written(assignment, text, f"Wrote {name}"), {key: data[key] for key in data if key != TEXT}
    else:
        saved = json.dumps(data, indent=2, ensure_ascii=False) if name.endswith(".json") else as_markdown(data)
        outcome, text, fields = Outcome("" if "summary" in data else f"Wrote {name}.", {name: saved}), "", data
    judgement = _judgement(fields, text) if assignment.step.reviews else None
    return replace(_with_fields(outcome, text, fields), judgement=judgement, finished=False)


def _with_fields(outcome: Outcome, text: str, fields: Json) -> Outcome:
    facts = {key: value for key, value in fields.items() if _is_fact(value) and key != "summary"}
    measured = "; ".join(f"{key}: {value}" for key, value in facts.items() if " " not in str(value))
    said = [measured and f"{measured[0].upper()}{measured[1:]}.", str(fields.get("summary", "")), outcome.summary]
    told = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10_000) if fields else ""
    summary, feedback = " ".join(filter(None, said)), "\n".join(filter(None, [text, told]))
    return replace(outcome, summary=summary, facts=outcome.facts | facts, feedback=feedback)


def _is_fact(value: Any) -> bool:
    return isinstance(value, bool | int | float) or (isinstance(value, str) and len(value) <= LONGEST_FACT)


def _judgement(fields: Json, text: str) -> Judgement:
    score, findings = fields.get("score"), fields.get("findings")
    return Judgement(
        summary=str(fields.get("summary", text)),
        score=score if isinstance(score, int | float) else None,
        findings=findings if isinstance(findings, list) else [],
    )
