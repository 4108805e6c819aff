"""Checked before each call that costs money. Calls already in flight finish, so a run can end a little over."""

import time
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Func, QuerySet
from django.utils import timezone

from memory.prepared import prepared_values
from pipeline.flows.configuration import Budgets
from pipeline.flows.routing import Halt
from pipeline.models import Call, Run, Stage
from pipeline.models.calls import TOKENS
from pipeline.steps.assignment import NeedsEditor

# This far from the month's limit, a total that is up to a second old will do.
FAR_DOLLARS, FAR_TOKENS = 50, 10_000_000


def check_budgets(run: Run, budgets: Budgets) -> None:
    if problem := _run_problem(run) or _month_problem(budgets):
        raise NeedsEditor(Halt.BUDGET, problem)


def spent_this_month() -> tuple[float, int]:
    """Dollars, and tokens whose price is unknown."""
    month_began = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    [(dollars,)], [(unpriced,)] = _dollars(since=month_began), _unpriced_tokens(since=month_began)
    return dollars or 0, unpriced or 0


@prepared_values
def _dollars(*, since: datetime) -> QuerySet[Call, Any]:
    return Call.objects.filter(created_at__gte=since).order_by().values_list(Func("cost_usd", function="SUM"))


@prepared_values
def _unpriced_tokens(*, since: datetime) -> QuerySet[Call, Any]:
    unpriced = Call.objects.filter(created_at__gte=since, cost_usd=None)
    return unpriced.order_by().values_list(Func(TOKENS, function="SUM"))


@prepared_values
def _spent_by_stage(run_id: int) -> QuerySet[Stage, tuple[float, int]]:
    return Stage.objects.filter(run=run_id).values_list("cost_usd", "unpriced_tokens")


def _run_problem(run: Run) -> str:
    spent = _spent_by_stage(run.pk)
    dollars, unpriced = sum(dollars for dollars, _ in spent), sum(tokens for _, tokens in spent)
    if dollars >= run.budget_usd:
        return f"The run has spent ${dollars:.2f} of its ${run.budget_usd:g}. Resume it with a larger budget."
    if unpriced and unpriced >= run.budget_tokens:
        return (
            f"The run has used {unpriced:,} tokens of unknown price, and may use {run.budget_tokens:,}. "
            "Raise budget.run_tokens in the configuration, then resume it."
        )
    return ""


@lru_cache(maxsize=1)
def _spent_in(second: int) -> tuple[float, int]:
    return spent_this_month()


def _month_problem(budgets: Budgets) -> str:
    dollars, unpriced = _spent_in(int(time.monotonic()))
    if dollars > budgets.month - FAR_DOLLARS or unpriced > budgets.month_tokens - FAR_TOKENS:
        dollars, unpriced = spent_this_month()
    if dollars >= budgets.month:
        return (
            f"This month's runs have spent ${dollars:.2f} of ${budgets.month:g}. "
            "Raise budget.month in the configuration, then resume the run."
        )
    if unpriced and unpriced >= budgets.month_tokens:
        return (
            f"This month's runs have used {unpriced:,} tokens of unknown price. "
            "Raise budget.month_tokens in the configuration, then resume the run."
        )
    return ""
