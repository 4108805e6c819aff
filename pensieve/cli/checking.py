"""A check in the terminal: its progress, its report and its exit status."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from urllib.parse import unquote

import typer

from pensieve.cli import reports
from pensieve.cli.terminal import Exit, inert, output, output_json, say
from pipeline.actions.runs import find_run
from pipeline.citations.addresses import leads_off_the_web
from pipeline.citations.claims import read_pieces
from pipeline.citations.manuscripts import prose_of
from pipeline.errors import BadInput, InvalidTransition
from pipeline.library.given import GivenSource, read_given
from pipeline.models import ClaimCheck, Run
from pipeline.reports.page import LABELS, check_page
from pipeline.reports.result import CheckOut, ClaimOut
from pipeline.reports.words import EVIDENCE_SHOWN, lead_in_words
from pipeline.wording import counted

_COLOURS = {"bad": "red", "doubt": "yellow", "good": "green", "plain": None}
_WIDEST = 110


def supplied(places: Sequence[str], article: Path, text: str) -> list[GivenSource]:
    """A link to a file counts only if that file was named as a source, or lies in a folder that was."""
    if not places:
        return []
    named = [os.path.realpath(Path(place).expanduser()) for place in places]
    linked = []
    for target in dict.fromkeys(target for piece in read_pieces(prose_of(text)) for target in piece.cites):
        path = Path(os.path.realpath(article.parent / unquote(target.partition("#")[0]).replace("\0", "")))
        if leads_off_the_web(target) and any(map(path.is_relative_to, named)) and path.is_file():
            linked += [replace(source, requested_url=target) for source in read_given([str(path)])]
    return [*linked, *read_given(places)]


def require_writable(page: Path | None, article: Path | None = None) -> None:
    """Before anything is spent."""
    if page and (page.is_dir() or not os.access(page if page.exists() else page.parent, os.W_OK)):
        raise BadInput(f"Cannot write {page}. Name a file in a folder that exists and that you may write to.")
    if page and article and page.exists() and page.samefile(article):
        raise BadInput(f"{page} is the article itself. Name another file for the page.")


def conclude(run: Run, name: str, *, html: Path | None, as_json: bool) -> None:
    result = CheckOut.of(run)
    if result.passed is None:
        status = reports.conclude(run, as_json=False)
        say(f"The article was not checked. Once the run is complete: pensieve claims {run.pk}")
        if as_json:
            output_json(result.model_dump(mode="json"))
        raise typer.Exit(status)
    _show(run, result, name, html=html, as_json=as_json)
    raise typer.Exit(Exit.DONE if result.passed else Exit.FAILED)


def show_claims(run_id: int, *, html: Path | None, as_json: bool) -> None:
    require_writable(html)
    result = CheckOut.of(run := find_run(run_id))
    if result.passed is None:
        raise InvalidTransition(f"Run {run.pk} has finished no audit.")
    first = ClaimCheck.objects.filter(pk__in=[each.id for each in result.claims[:1]]).first()
    _show(run, result, first.artifact.name if first else "", html=html, as_json=as_json)


def show_vouch(check: ClaimCheck) -> None:
    output(f"{'Vouched for' if check.vouched else 'No longer vouched for'}: {check.text}")
    run = find_run(check.stage.run_id)
    say(CheckOut.of(run).summary)
    if run.status == Run.Status.PAUSED:
        say(f"{run.message}\n  pensieve resume {run.pk}".strip())


def _show(run: Run, result: CheckOut, name: str, *, html: Path | None, as_json: bool) -> None:
    if html:
        html.write_text(check_page(run), encoding="utf-8")
        say(f"Wrote {html}")
    if as_json:
        output_json(result.model_dump(mode="json"))
    else:
        typer.echo("\n".join(_report(result, inert(name))), color=sys.stdout.isatty() and "NO_COLOR" not in os.environ)


def _report(result: CheckOut, name: str) -> Iterator[str]:
    places = {source.id: source.url or source.title for source in result.sources}
    for each in result.claims:
        if each.is_problem:
            yield from _problem(each, name, places)
    if sound := [each for each in result.claims if not each.is_problem and each.label != "opinion"]:
        yield from (f"{_heading(each, name)}: {_brief(each.text)}" for each in sound)
        yield ""
    outcome = typer.style(
        "Passed." if result.passed else "Did not pass.", "green" if result.passed else "red", bold=True
    )
    yield f"{outcome} {result.summary}"
    cost = "an unknown amount" if result.cost_usd is None else f"${result.cost_usd:.3f}"
    spent = f"spent {cost} on {counted(result.model_calls, 'model call')}" if result.model_calls else "asked no model"
    yield f"Run {result.run_id} read {counted(len(result.sources), 'source')} and {spent}."


def _problem(each: ClaimOut, name: str, places: Mapping[str, str]) -> Iterator[str]:
    yield f"{_heading(each, name)} (claim {each.id})"
    yield _indented(each.text, "  ")
    yield _indented(each.note, "    ")
    yield from (_indented(f"{cited}: {places[cited]}", "    ") for cited in each.source_ids)
    shown = each.evidence[:EVIDENCE_SHOWN] if each.label != "borrowed" else []
    yield from (_indented(f"The source says: {sentence}", "    ") for sentence in shown)
    yield from (_indented(lead_in_words(lead), "    ") for lead in each.leads)
    yield ""


def _heading(each: ClaimOut, name: str) -> str:
    """`FILE:LINE:` is what editors and CI logs turn into a link."""
    return f"{name}:{each.line}: {typer.style(each.label, _COLOURS[LABELS[each.label][1]], bold=each.is_problem)}"


def _brief(text: str) -> str:
    return inert(text if len(text) <= 70 else f"{text[:69].rstrip()}…")


def _indented(text: str, indent: str) -> str:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    return fill(
        inert(text),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
