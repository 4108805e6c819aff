"""Reading the sources of live posts again."""

from typing import Annotated

from typer import Argument, Exit

from pensieve.cli import terminal
from pensieve.cli.commands.app import AsJson, app
from pensieve.cli.opening import workspace
lazy from pensieve.api.mending import FindingOut
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.rechecks import open_findings
lazy from pipeline.models.rechecks import Finding
lazy from pipeline.tasks.rechecks import recheck_now
lazy from pipeline.wording import counted


@app.command()
def recheck(
    slug: Annotated[str, Argument(metavar="[SLUG]", help="One post. Without it, every live post.")] = "",
    as_json: AsJson = False,
) -> None:
    """Fetch the sources of live posts now, and list claims that lost their support."""
    with workspace():
        pages = recheck_now(slug, by=operator())
        findings = list(open_findings().filter(post__slug=slug) if slug else open_findings())
        doubtful = {page.url: page.problem for page in pages if page.retry_at}
        if as_json:
            listed = [each.model_dump(mode="json") for each in FindingOut.many(findings)]
            terminal.output_json({"pages": len(pages), "not_yet_confirmed": doubtful, "findings": listed})
        elif findings:
            terminal.output("\n\n".join(map(_in_words, findings)))
        for url, problem in doubtful.items():
            terminal.say(f"Could not read {url}: {problem}. It becomes a finding if later tries fail too.")
        terminal.say(f"Tried {counted(len(pages), 'page')}. {counted(len(findings), 'open finding')}.")
        raise Exit(terminal.Exit.WAITING if findings else terminal.Exit.DONE)


def _in_words(finding: Finding) -> str:
    details = {"Source": finding.page.url, "Was": finding.was, "Now": finding.now, "Problem": finding.problem}
    lines = [*(("Claim", claim) for claim in finding.claims), *details.items()]
    return "\n".join([f"{finding.post.slug}: {finding}", *(f"  {name}: {text}" for name, text in lines if text)])
