"""An agent that is only a prompt, and perhaps a schema and tools."""

import json
from dataclasses import replace
from typing import Any

import yaml

from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing, Excerpt
from pipeline.citations.prose import body_words
from pipeline.llm.messages import Json
from pipeline.steps.assignment import Assignment, Judgement, Outcome
from pipeline.steps.paragraphs import Paragraphs
from pipeline.steps.progress import LiveText
from pipeline.steps.tools import tools_for
from pipeline.steps.wording import counted

LONGEST_FACT = 100


def work(assignment: Assignment) -> Outcome:
    step = assignment.step
    schema = assignment.flow.output_schema(step)
    assignment.report("Reviewing" if step.reviews else "Working")
    live = None if schema or step.reviews else LiveText(assignment).part()
    task = Task("work", _briefing(assignment), schema, tools=tools_for(assignment), max_tokens=16_000, on_text=live)
    answer = assignment.ask(task)
    outcome = _from_data(step.writes, answer.data) if schema else _from_text(step.writes, answer.text)
    if not step.reviews:
        return outcome
    return replace(outcome, judgement=_judgement(answer.data) if schema else Judgement(answer.text))


def _briefing(assignment: Assignment) -> Briefing:
    artifacts = {artifact.name: artifact.text for artifact in assignment.inputs}
    if assignment.step.reviews:
        reviewed = assignment.inputs[0]
        artifacts[reviewed.name] = Paragraphs(reviewed.text).numbered()
    if assignment.previous:
        artifacts["your previous answer"] = assignment.previous.text
    return assignment.briefing(artifacts=artifacts, excerpts=[Excerpt(source) for source in assignment.sources])


def _from_text(name: str, text: str) -> Outcome:
    words = body_words(text)
    return Outcome(f"Wrote {name}: {counted(words, 'word')}.", {name: text.strip() + "\n"}, {"words": words}, text)


def _from_data(name: str, data: Json) -> Outcome:
    facts = {key: value for key, value in data.items() if _is_fact(value) and key != "summary"}
    measured = "; ".join(f"{key}: {value}" for key, value in facts.items())
    return Outcome(
        ". ".join(filter(None, [measured[:1].upper() + measured[1:], str(data.get("summary", ""))]))
        or f"Wrote {name}.",
        artifacts={name: json.dumps(data, indent=2, ensure_ascii=False)},
        facts=facts,
        feedback=yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=10_000),
    )


def _is_fact(value: Any) -> bool:
    return isinstance(value, bool | int | float) or (isinstance(value, str) and len(value) <= LONGEST_FACT)


def _judgement(data: Json) -> Judgement:
    score, findings = data.get("score"), data.get("findings")
    return Judgement(
        summary=str(data.get("summary", "")),
        score=score if isinstance(score, int | float) else None,
        findings=findings if isinstance(findings, list) else [],
    )
