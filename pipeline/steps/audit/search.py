"""The fact checker's legwork: looks for sources that would carry, or that contradict, what is not yet supported."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from pipeline.agents.web import Retrieval
from pipeline.citations.audit import Audit, CheckedClaim, Judge, SourceText
from pipeline.citations.claims import Claim, read_pieces
from pipeline.citations.first_person import own_statements
from pipeline.citations.leads import find_leads
from pipeline.citations.names import asserted_figures
from pipeline.citations.sources import ids_by_address
from pipeline.citations.stored import as_claim, page_as_text
from pipeline.citations.verdicts import Lead
from pipeline.citations.wording import Wording
from pipeline.models import ClaimCheck, Source
from pipeline.models.connections import in_transaction
from pipeline.steps.assignment import Assignment
from pipeline.steps.research.gathering import adopt
from pipeline.threads import side_by_side
from pipeline.wording import counted

MOST_CLAIMS = 12  # Each costs a search.
PAGES_PER_CLAIM = 3
WORDS_PER_QUERY = 30
WITHHELD = "Sentences that may rest on a private source were not sent to the web. Mark it as public to allow that."

Leads = dict[str, tuple[Lead, ...]]  # By a claim's identity.


def with_leads(
    assignment: Assignment, audit: Audit, pieces: Sequence[Claim], sources: Mapping[str, SourceText], judge: Judge
) -> tuple[Audit, str]:
    """Also a note on where it looked."""
    wanted = _wanting_a_source(audit, pieces)
    if not wanted:
        return audit, ""
    leads = _found_before(assignment.project_id, list(wanted))
    new = [pair for identity, pair in wanted.items() if identity not in leads]
    may_search = bool(assignment.web.search_services and assignment.flow.values.get("search", True))
    found, errors = _look(assignment, new[:MOST_CLAIMS], sources, judge, may_search=may_search)
    leads |= found
    claims = tuple(claim.model_copy(update={"leads": leads.get(claim.identity)}) for claim in audit.claims)
    note = _note(len(wanted), len(new[MOST_CLAIMS:]), errors, may_search=may_search)
    is_withheld = may_search and not all(_queries(assignment, [claim for claim, _ in wanted.values()]))
    return Audit(claims=claims), f"{note} {WITHHELD}" if is_withheld else note


def _wanting_a_source(audit: Audit, pieces: Sequence[Claim]) -> dict[str, tuple[CheckedClaim, Claim]]:
    """Failed claims, and then an author's figures about the world, which are not scored but may be wrong."""
    personal = set(own_statements(pieces))
    by_place = {(piece.line, piece.text): piece for piece in pieces if piece.is_claim}
    placed = [(claim, piece) for claim in audit.claims if (piece := by_place.get((claim.line, claim.text)))]
    failed = [(claim, piece) for claim, piece in placed if claim.fails and claim.verdict != "contradicted"]
    own = [
        (claim, piece)
        for claim, piece in placed
        if claim.verdict == "own" and not claim.vouched and piece not in personal
        if not all(figure.is_casual for figure in asserted_figures(piece.checkable, []))
    ]
    return {claim.identity: (claim, piece) for claim, piece in failed + own}


def _look(
    assignment: Assignment,
    wanted: Sequence[tuple[CheckedClaim, Claim]],
    sources: Mapping[str, SourceText],
    judge: Judge,
    *,
    may_search: bool,
) -> tuple[Leads, list[str]]:
    queries = _queries(assignment, [claim for claim, _ in wanted]) if may_search else [""] * len(wanted)
    hits, errors = _search(assignment, queries, known=ids_by_address(sources))
    retrievals = side_by_side(assignment.web.fetch, dict.fromkeys(chain(*hits.values())), at_once=32)
    held = {source.digest for source in sources.values()}
    fetched = {
        f"N{at}": each for at, each in enumerate(retrievals, 1) if each.snapshot and each.snapshot.digest not in held
    }
    pages = [page_as_text(each.snapshot, name, each.url) for name, each in fetched.items() if each.snapshot]
    candidates = [
        (piece, [source for source in (*sources.values(), *pages) if source.id not in claim.sources])
        for claim, piece in wanted
    ]
    found = zip(wanted, queries, find_leads(candidates, judge), strict=True)
    return {
        claim.identity: tuple(_adopted(assignment, lead, fetched) for lead in leads)
        for (claim, _), query, leads in found
        if leads or query not in errors  # A search that failed has not shown that there is nothing.
    }, list(dict.fromkeys(errors.values()))


def _queries(assignment: Assignment, claims: Sequence[CheckedClaim]) -> list[str]:
    """Empty for what may rest on a private source: any sentence of an agent that could read one, cited or not."""
    private = {source.cite_id for source in assignment.sources if not source.public}
    own = Wording(piece.text for piece in read_pieces(assignment.own_text)) if private else None
    return [
        _query(claim) if not own or (own.holds(claim.text) and private.isdisjoint(claim.sources)) else ""
        for claim in claims
    ]


def _query(claim: CheckedClaim) -> str:
    return " ".join(claim.text.translate(str.maketrans("", "", '"“”|')).split()[:WORDS_PER_QUERY])


def _search(
    assignment: Assignment, queries: Sequence[str], known: Mapping[str, str]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The pages to read, and the errors, by query."""
    asked = list(dict.fromkeys(filter(None, queries)))
    assignment.report(f"Looking for sources for {counted(len(queries), 'claim')}")
    searches = assignment.web.search(asked, "en")
    hits = {}
    for query in asked:
        by_rank = chain(*zip_longest(*(search.hits for search in searches if search.query == query)))
        hits[query] = [url for url in dict.fromkeys(by_rank) if url and url not in known][:PAGES_PER_CLAIM]
    return hits, {search.query: search.call.error for search in searches if search.call.error}


def _adopted(assignment: Assignment, lead: Lead, fetched: Mapping[str, Retrieval]) -> Lead:
    """Only a page that bears on a claim becomes a source, and gets an id that the reviser can cite."""
    if lead.source not in fetched:
        return lead
    named = {"source": adopt(assignment, fetched[lead.source]).cite_id}
    return lead.model_copy(update={**named, "evidence": tuple(each.model_copy(update=named) for each in lead.evidence)})


@in_transaction
def _found_before(project_id: int, identities: Sequence[str]) -> Leads:
    """A search that found nothing is made again only once the project has a new source."""
    newest = Source.objects.filter(project_id=project_id).order_by("retrieved_at").last()
    checks = ClaimCheck.objects.filter(artifact__project_id=project_id, identity__in=identities, leads__isnull=False)
    current = (check for check in checks if check.leads or not newest or check.created_at > newest.retrieved_at)
    return {check.identity: as_claim(check).leads or () for check in current}


def _note(wanted: int, left: int, errors: Sequence[str], *, may_search: bool) -> str:
    where = "on the web and in the project's sources" if may_search else "only in the project's sources, with no search"
    notes = [f"Other sources were looked for {where}, for {counted(wanted - left, 'claim')}."]
    notes += [f"{left} more were left for the next audit."] if left else []
    return " ".join([*notes, *(f"A search failed: {error.rstrip('.')}." for error in errors)])
