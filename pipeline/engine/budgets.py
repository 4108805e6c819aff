"""Checked before each call that costs money. Calls already in flight finish, so a run can end a little over."""

from django.utils import timezone

from pipeline.flows.routing import Halt
from pipeline.models import Call, Configuration, Run
from pipeline.steps.assignment import NeedsEditor


def check_budgets(run: Run) -> None:
    if problem := _run_problem(run) or _month_problem():
        raise NeedsEditor(Halt.BUDGET, problem)


def _run_problem(run: Run) -> str:
    spent = Call.objects.filter(stage__run=run).spending()
    if spent.known_cost_usd >= run.budget_usd:
        return (
            f"The run has spent ${spent.known_cost_usd:.2f} of its ${run.budget_usd:g}. Resume it with a larger budget."
        )
    if spent.unpriced_tokens and spent.unpriced_tokens >= run.budget_tokens:
        return (
            f"The run has used {spent.unpriced_tokens:,} tokens of unknown price, and may use {run.budget_tokens:,}. "
            "Raise budget.run_tokens in the configuration, then resume it."
        )
    return ""


def _month_problem() -> str:
    budget = Configuration.current().budget
    month_began = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    spent = Call.objects.filter(created_at__gte=month_began).spending()
    if spent.known_cost_usd >= budget.month:
        return (
            f"This month's runs have spent ${spent.known_cost_usd:.2f} of ${budget.month:g}. "
            "Raise budget.month in the configuration, then resume the run."
        )
    if spent.unpriced_tokens and spent.unpriced_tokens >= budget.month_tokens:
        return (
            f"This month's runs have used {spent.unpriced_tokens:,} tokens of unknown price. "
            "Raise budget.month_tokens in the configuration, then resume the run."
        )
    return ""
