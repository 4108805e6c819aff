"""Checking an article that was written anywhere."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from pipeline.actions.permissions import require_permission
from pipeline.actions.starting import MAX_DRAFT, Commission, start_run
from pipeline.actions.typed import storable, typed
from pipeline.citations.claims import read_pieces
from pipeline.citations.links import MOST_LINKS, web_links
from pipeline.citations.manuscripts import prose_of
from pipeline.errors import BadInput
from pipeline.flows.catalog import builtin_flow
from pipeline.flows.flow import PauseMode
from pipeline.library.given import GivenSource
from pipeline.models import Run
from publishing.errors import BadArticle
from publishing.headers import split_header

FLOW = "check"


def start_check(
    text: str,
    *,
    by: User,
    name: str = "",
    sources: Sequence[GivenSource] = (),
    find_sources: bool = False,
    min_pass_rate: float | None = None,
    offline: bool = False,
    budget_usd: float | None = None,
) -> Run:
    """`name` serves where the article has no title. The result is `pipeline.reports.result.CheckOut.of(run)`."""
    require_permission(by, "pipeline.add_run")
    title = _checked_title(text)
    flow = builtin_flow(FLOW)
    # Sources that are supplied are looked through for whatever lacks a citation.
    steps = tuple(step.model_copy(update={"find_sources": find_sources or bool(sources)}) for step in flow.steps)
    commission = Commission(
        flow.model_copy(update={"steps": steps}),
        brief=(title or name or "An article")[:200],
        parameters={"search": find_sources} | ({} if min_pass_rate is None else {"min_pass_rate": min_pass_rate}),
        sources=sources,
        draft=text,
        pause_mode=PauseMode.NONE,
        offline=offline,
        budget_usd=budget_usd,
    )
    return start_run(commission, by=by)


def _checked_title(text: str) -> str:
    """Whatever no step could read is refused now, before anything is stored."""
    if "\0" in text:
        raise BadInput("The article is not UTF-8 text. Save it again as UTF-8.")
    typed(text, "an article", MAX_DRAFT)
    try:
        pieces = read_pieces(prose_of(text))
        header = split_header(storable(text))[0]
    except BadArticle as error:
        raise BadInput(str(error)) from None
    if not any(piece.is_claim for piece in pieces):
        raise BadInput("The article has no sentences to check. Give Markdown or MDX text.")
    if (links := len(web_links(pieces))) > MOST_LINKS:
        raise BadInput(f"The article links to {links:,} pages, and the limit is {MOST_LINKS}. Check it in parts.")
    return str(header.get("title") or next((piece.text for piece in pieces if piece.place == "heading"), ""))
