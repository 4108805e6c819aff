"""A first draft: one plan, its sections written side by side, and one reading of the whole."""

from collections.abc import Sequence
from dataclasses import replace

import yaml

from memory.words import count_words
from pipeline.agents.agent import Task
from pipeline.agents.briefing import Briefing, Excerpt
from pipeline.flows.routing import Halt
from pipeline.llm.messages import OnText
from pipeline.models import Artifact
from pipeline.steps.ahead import choose_for_the_audit, index_for_the_writers
from pipeline.steps.assignment import Assignment, NeedsEditor, Outcome
from pipeline.steps.excerpts import beyond, by_number, excerpts, fitted, joined, numbered
from pipeline.steps.live_text import LiveText
from pipeline.steps.paragraphs import check_readable
from pipeline.steps.schemas import ArticlePlan, PlannedSection, SeamEdits
from pipeline.steps.writing.editing import Edited, edit, tidied
from pipeline.steps.writing.revise import revise, revise_by_sections, revised, written
from pipeline.threads import side_by_side
from pipeline.wording import counted
from publishing.markdown import parse, split_title, without_block

PLAN = "plan.json"
MOST_SHARES = 8  # Sections divide the evidence between them, but none gets less than an eighth.


def draft(assignment: Assignment) -> Outcome:
    if not assignment.sources and assignment.flow.values["needs_sources"]:
        raise NeedsEditor(Halt.NO_SOURCES, "There are no sources to write from. Send the run back with one.")
    if assignment.previous:
        return _measured(assignment, revised(assignment, _revision(assignment, assignment.previous)))
    assignment.report("Planning the argument")
    plan, words = fitted(
        lambda words: _plan(assignment, words), assignment.sources, assignment.number("evidence_words")
    )
    if not plan.enough_evidence and _may_return_to_research(assignment):
        missing = "The writer cannot make the article without:\n" + "\n".join(f"- {gap}" for gap in plan.missing)
        return Outcome("The sources cannot carry the article yet.", facts={"needs_research": True}, feedback=missing)
    text = _write(assignment, plan, words)
    outcome = _measured(assignment, written(assignment, tidied(assignment, text), "Drafted"))
    return replace(outcome, artifacts={PLAN: plan.model_dump_json(indent=2), **outcome.artifacts}, finished=False)


def _revision(assignment: Assignment, text: Artifact) -> Edited:
    if assignment.flow.values["drafting"] == "whole":
        return revise(assignment, text, assignment.prompt("revise"))
    return revise_by_sections(assignment, text)


def _may_return_to_research(assignment: Assignment) -> bool:
    edges = assignment.flow.edges_from(assignment.step.name)
    has_a_way = any(condition.fact == "needs_research" for edge in edges for condition in edge.when)
    return has_a_way and assignment.stage.cycle == 0 and bool(assignment.web.search_services)


def _measured(assignment: Assignment, outcome: Outcome) -> Outcome:
    words, least = int(outcome.facts["words"]), assignment.number("min_words")
    feedback = f"The draft has {words:,} words of prose and needs at least {least:,}." if words < least else ""
    return replace(outcome, facts=outcome.facts | {"needs_research": False}, feedback=feedback)


def _evidence(assignment: Assignment, words: int) -> list[Excerpt]:
    return excerpts(assignment.sources, [assignment.brief, *assignment.queries], words)


def _briefing(assignment: Assignment, evidence: Sequence[Excerpt], plan: ArticlePlan | None = None) -> Briefing:
    artifacts = {artifact.name: artifact.text for artifact in assignment.inputs}
    if plan:
        argument = plan.model_dump(include={"title", "reader", "thesis", "objection", "sections"})
        for section in [] if evidence else argument["sections"]:
            del section["passages"]
        artifacts["plan"] = yaml.safe_dump(
            argument, sort_keys=False, allow_unicode=True, width=10_000, default_flow_style=None
        )
    return assignment.briefing(excerpts=evidence, artifacts=artifacts)


def _plan(assignment: Assignment, words: int) -> ArticlePlan:
    briefing = _briefing(assignment, numbered(_evidence(assignment, words)))
    index_for_the_writers(assignment)
    return ArticlePlan(
        **assignment.ask(Task("plan", briefing, ArticlePlan.answer_schema(), hints=assignment.flow.values)).data
    )


def _write(assignment: Assignment, plan: ArticlePlan, words: int) -> str:
    write = _write_whole if assignment.flow.values["drafting"] == "whole" else _write_sections

    def write_from(fewer: int) -> str:
        if fewer == words:
            return write(assignment, plan, _evidence(assignment, words), words)
        # With less evidence, the plan's numbers point at other passages.
        sections = [section.model_copy(update={"passages": []}) for section in plan.sections]
        return write(assignment, plan.model_copy(update={"sections": sections}), _evidence(assignment, fewer), fewer)

    return fitted(write_from, assignment.sources, words)[0]


def _write_whole(assignment: Assignment, plan: ArticlePlan, planned_from: Sequence[Excerpt], words: int) -> str:
    further = excerpts(assignment.sources, list(map(_subject, plan.sections)), words // 4, broad=False)
    shown = planned_from if assignment.offline else numbered(planned_from)
    briefing = replace(_briefing(assignment, joined(shown, further), plan), instruction="Write the article.")
    text = _prose(assignment, "whole", briefing, LiveText(assignment).part())
    return f"{text}\n" if split_title(text)[0] else f"# {_one_line(plan.title)}\n\n{text}\n"


def _write_sections(assignment: Assignment, plan: ArticlePlan, planned_from: Sequence[Excerpt], words: int) -> str:
    dealt = by_number(planned_from, {number for section in plan.sections for number in section.passages})
    listed = [Excerpt(each.source) for each in dealt]
    common = replace(_briefing(assignment, (), plan), excerpts=listed, has_siblings=len(plan.sections) > 1)
    share = words // min(len(plan.sections), MOST_SHARES)
    live = LiveText(assignment, len(plan.sections))

    def evidence(section: PlannedSection) -> Sequence[Excerpt]:
        """What the plan gives it, made up to its share with what bears on its point and has no other home."""
        if not common.has_siblings:
            return planned_from
        own = by_number(planned_from, section.passages)
        room = share - sum(count_words(text) for each in own for text in each.passages)
        further = excerpts(assignment.sources, [_subject(section)], max(room, share // 5), broad=False)
        return joined(own, beyond(further, dealt) or ([] if own else further))

    def write(index: int) -> str:
        section = plan.sections[index]
        place = f"Write section {index + 1} of {len(plan.sections)}, “{section.heading or 'the opening'}”"
        instruction = f"{place}, in about {section.words} words."
        briefing = replace(common, own_excerpts=evidence(section), instruction=instruction)
        return _under_heading(section, _prose(assignment, "section", briefing, live.part(index)))

    assignment.report(f"Writing {counted(len(plan.sections), 'section')}")
    text = "\n\n".join([f"# {_one_line(plan.title)}", *side_by_side(write, range(len(plan.sections)))]) + "\n"
    if len(plan.sections) == 1:
        return text
    assignment.report("Reading the whole", text)
    choose_for_the_audit(assignment, text)
    return edit(assignment, "seams", text, assignment.briefing(), schema=SeamEdits.answer_schema()).text


def _prose(assignment: Assignment, name: str, briefing: Briefing, on_text: OnText) -> str:
    task = Task(name, briefing, check=check_readable, max_tokens=16_000, on_text=on_text, hints=assignment.flow.values)
    return assignment.ask(task).text.strip()


def _subject(section: PlannedSection) -> str:
    return f"{section.heading} {section.point}"


def _under_heading(section: PlannedSection, text: str) -> str:
    """The plan's heading stands, even where the writer added one."""
    first = next(iter(parse(text).children), None)
    if first and (first.tag == "h1" or (first.tag == "h2" and section.heading.strip())):
        text = without_block(text, first)
    heading = _one_line(section.heading)
    return f"## {heading}\n\n{text.strip()}" if heading else text.strip()


def _one_line(heading: str) -> str:
    return " ".join(heading.split()).removeprefix("## ").removeprefix("# ")
