"""Scores of judges, side by side."""

import random
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from pensieve.cli.terminal import output, output_json, say
from pipeline.actions.starting import checked_budget
from pipeline.agents.agent import OFFLINE
from pipeline.citations.scoring import read_labelled
from pipeline.citations.trial import Score, score_judge
from pipeline.errors import BadInput
from pipeline.flows.flow import TIER_ALIASES
from pipeline.llm.client import ModelClient
from pipeline.models import Configuration
from pipeline.wording import counted

MOST_BYTES = 200_000_000


def score(file: Path, names: Sequence[str], *, limit: int | None, budget_usd: float | None, as_json: bool) -> None:
    models = list(dict.fromkeys(map(_model, names or ["default" if settings.MODELS.configured else OFFLINE])))
    rows = read_labelled(_read(file), str(file))
    rows = random.Random(0).sample(rows, limit) if limit and limit < len(rows) else rows
    budget = Configuration.current().budget
    budget = budget if budget_usd is None else budget.model_copy(update={"run": checked_budget(budget_usd)})
    client, scores = ModelClient(settings.MODELS), []
    for model in models:
        say(f"Putting {counted(len(rows), 'claim')} to {'the offline judge' if model == OFFLINE else model}…")
        scores.append(score_judge(rows, model, client, budget))
        if not as_json:  # At once, since the next model may fail.
            output(_in_words(scores[-1]))
    if as_json:
        output_json([each.model_dump() for each in scores])


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > MOST_BYTES:
            raise BadInput(f"{file} is over the limit of {MOST_BYTES:,} bytes.")
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"Cannot read {file}: {getattr(error, 'strerror', 'it is not UTF-8 text')}.") from None


def _model(name: str) -> str:
    if (tier := TIER_ALIASES.get(name, name)) in TIER_ALIASES.values():
        return settings.MODELS.models()[tier]
    if name != OFFLINE:
        settings.MODELS.service(name)
    return name


def _in_words(score: Score) -> str:
    alone = score.judge_alone
    cost = "unknown" if score.cost_usd is None else f"${score.cost_usd:.3f}"
    tokens = f"{score.input_tokens:,} tokens in and {score.output_tokens:,} out"
    rows = {
        "Balanced accuracy": f"{_share(score.balanced_accuracy)} (the judge alone: {_share(alone.balanced_accuracy)})",
        "False accepts": _errors(score.false_accepts, score.false_accept_rate, "faulty", alone.false_accepts),
        "False rejects": _errors(score.false_rejects, score.false_reject_rate, "true", alone.false_rejects),
        "No usable answer": f"{score.unanswered}, counted as rejected" if score.unanswered else "",
        "Cost": f"{cost}, for {counted(score.calls, 'call')} with {tokens}, in {score.seconds} s",
    }
    lines = (f"  {name:<19}{value}" for name, value in rows.items() if value)
    return "\n".join([f"{score.model}, on {counted(score.claims, 'claim')}", *lines])


def _errors(count: int, rate: float | None, kind: str, alone: int) -> str:
    return f"{count}, which is {_share(rate)} of the {kind} claims (the judge alone: {alone})"


def _share(rate: float | None) -> str:
    return "none" if rate is None else f"{rate:.1%}"
