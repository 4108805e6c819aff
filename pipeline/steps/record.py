"""The public record of how a run's text was checked."""

from pipeline.models import Artifact, ClaimCheck
from pipeline.models.connections import in_transaction
from pipeline.steps.paragraphs import Paragraphs
from publishing.record import Claim, Record


@in_transaction
def record_for(run_id: int, draft: Artifact) -> Record:
    paragraphs = Paragraphs(draft.text)
    checks = ClaimCheck.objects.filter(artifact=draft, stage__run_id=run_id)
    return Record(
        claims=tuple(Claim(text=c.text, paragraph=paragraphs.number_at(c.line), verdict=c.verdict) for c in checks)
    )
