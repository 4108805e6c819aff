"""Between the audit's values and the database's rows."""

from collections.abc import Iterable

from pipeline import models
from pipeline.citations.sources import NumberedText, SourceText
from pipeline.citations.verdicts import Audit, CheckedClaim

_STORED_APART = {"key", "vouched"}


def as_text(source: models.Source) -> SourceText:
    return page_as_text(source.snapshot, source.cite_id, source.url, source.requested_url)


def page_as_text(snapshot: models.Snapshot, cite_id: str, url: str = "", requested_url: str = "") -> SourceText:
    return SourceText(
        id=cite_id,
        title=snapshot.title,
        text=snapshot.text,
        main_text=snapshot.main_text,
        digest=snapshot.digest,
        url=url,
        aliases=(requested_url,) if requested_url else (),
        publisher=snapshot.publisher,
        published=snapshot.published,
    )


def numbered(snapshot: models.Snapshot) -> NumberedText:
    """With the sentence numbers that stored evidence uses."""
    return page_as_text(snapshot, "").snapshot


def as_row(claim: CheckedClaim, **details: object) -> models.ClaimCheck:
    return models.ClaimCheck(identity=claim.identity, **claim.model_dump(mode="json", exclude=_STORED_APART), **details)


def as_claim(check: models.ClaimCheck) -> CheckedClaim:
    return CheckedClaim.model_validate(check, from_attributes=True)


def as_audit(checks: Iterable[models.ClaimCheck]) -> Audit:
    """With vouches as they stand now, so its facts may differ from those that the stage's gate saw."""
    return Audit(claims=tuple(map(as_claim, checks)))
