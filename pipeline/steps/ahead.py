"""Work that later steps will need, done while there is nothing to do but wait for a model. It only fills caches."""

from collections.abc import Callable, Sequence

from django.conf import settings

from pipeline.citations.audit import rehearse
from pipeline.citations.stored import as_text
from pipeline.library.passages import prepare_for_facts, prepare_for_planning
from pipeline.models import Source
from pipeline.steps.assignment import Assignment
from pipeline.threads import meanwhile

MOST_SOURCES = 50  # The audit's cache holds no more.


def index_for_the_plan(assignment: Assignment) -> None:
    _ahead_of("draft", assignment, lambda sources: prepare_for_planning(each.readable_text for each in sources))


def index_for_the_writers(assignment: Assignment) -> None:
    def index(sources: Sequence[Source]) -> None:
        prepare_for_facts(source.readable_text for source in sources)
        for source in sources[:MOST_SOURCES]:
            as_text(source).snapshot.read_ahead()

    _ahead_of("draft", assignment, index)


def choose_for_the_audit(assignment: Assignment, text: str) -> None:
    def choose(sources: Sequence[Source]) -> None:
        rehearse(text, {source.cite_id: as_text(source) for source in sources[:MOST_SOURCES]}, math=settings.SITE.math)

    _ahead_of("audit", assignment, choose)


def _ahead_of(kind: str, assignment: Assignment, work: Callable[[Sequence[Source]], None]) -> None:
    is_needed = any(step.kind == kind and step.enabled for step in assignment.flow.steps)
    if is_needed and assignment.sources and not assignment.offline:
        meanwhile(lambda: work(assignment.sources))
