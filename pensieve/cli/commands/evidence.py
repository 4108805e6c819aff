"""Checking citations."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pensieve.cli.commands.app import AsJson, Budget, Reason, RunId, Sources, app
from pensieve.cli.opening import workspace
lazy from pensieve.cli import checking, foreground, given, judges
lazy from pipeline.actions import claims as claim_actions
lazy from pipeline.actions.checking import start_check
lazy from pipeline.actions.permissions import operator

ByWording = Annotated[bool, Option("--offline", help="Use no model. Only a source's own words then count as support.")]
ClaimId = Annotated[int, Argument(metavar="CLAIM_ID", min=1, max=2**63 - 1, help="As `pensieve claims` gives it.")]


@app.command()
def check(
    file: Annotated[Path, Argument(metavar="FILE", help="A Markdown or MDX article.")],
    sources: Sources = None,
    find_sources: Annotated[bool, Option("--find-sources", help="Search for claims that lack a source.")] = False,
    min_pass_rate: Annotated[
        float | None, Option(metavar="SHARE", help="The share of claims that must be supported. Usually 0.85.")
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write the result as one HTML page.")] = None,
    offline: ByWording = False,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Check any article's claims against the sources that it cites."""
    with workspace():
        text = given.draft(file)
        supplied = checking.supplied(sources or [], file, text)
        checking.require_writable(html, file)
        run = foreground.driven(
            lambda by: start_check(
                text,
                by=by,
                name=file.name,
                sources=supplied,
                find_sources=find_sources,
                min_pass_rate=min_pass_rate,
                offline=offline,
                budget_usd=budget,
            )
        )
        checking.conclude(run, str(file), html=html, as_json=as_json)


@app.command()
def claims(
    run_id: RunId,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write them as one HTML page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a run's latest audit, problems first."""
    with workspace():
        checking.show_claims(run_id, html=html, as_json=as_json)


@app.command()
def vouch(
    claim_id: ClaimId,
    reason: Reason,
    take_back: Annotated[bool, Option("--take-back", help="Withdraw an earlier vouch.")] = False,
) -> None:
    """Answer for a claim that the audit could not confirm."""
    with workspace():
        action = claim_actions.withdraw_vouch if take_back else claim_actions.vouch
        checking.show_vouch(action(claim_id, by=operator(), reason=reason))


@app.command()
def judge(
    file: Annotated[Path, Argument(metavar="FILE.jsonl", help="Claims with their sources and labels.")],
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="MODEL", help="A tier, provider:model or `offline`. Repeatable."),
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Use a fixed sample of this many claims.")] = None,
    offline: ByWording = False,
    budget: Budget = None,
    as_json: AsJson = False,
) -> None:
    """Score models as judges of citations: accuracy, false accepts and cost."""
    with workspace():
        judges.score(file, [*(models or []), *["offline"] * offline], limit=limit, budget_usd=budget, as_json=as_json)
