"""Editors who act at random, on every built-in flow, while models and deployments fail at random.

PENSIEVE_TEST_SEEDS=50 tries more histories than the one for each flow.
"""

import os
import random
from contextlib import suppress
from datetime import timedelta
from functools import partial
from unittest.mock import patch

import pytest
from django.db import transaction
from django.utils import timezone

from pipeline.actions import answers, controls, editing, mending, overrides, publishing
from pipeline.actions.options import open_moves
from pipeline.actions.permissions import operator
from pipeline.errors import BadInput, InvalidTransition
from pipeline.flows.flow import PauseMode
from pipeline.flows.routing import Halt
from pipeline.models import Artifact, Event, Run, Stage
from pipeline.models.connections import in_transaction
from pipeline.steps.posts import publish, releasing
from publishing.errors import DeployError
from tests.support.model_server import api_error
from tests.support.newsroom import memo
from tests.support.staff import decision, review
from tests.support.topologies import write

SEEDS = range(int(os.environ.get("PENSIEVE_TEST_SEEDS", "1")))
ACTIONS_A_RUN = 25
MOVES = {
    "resume": controls.resume_run,
    "next": controls.execute_next,
    "all": controls.execute_all,
    "pause": controls.pause_run,
    "cancel": controls.cancel_run,
    "retry": controls.retry_stage,
    "approve": partial(answers.approve_run, reason="Read."),
    "send-back": partial(answers.send_back_run, note="Again."),
    "cut-claims": answers.cut_failing_claims,
    "research-claims": answers.research_failing_claims,
    "publish": publishing.publish_run,
    "force-publish": partial(overrides.force_publish, reason="Now."),
    "reject": partial(overrides.reject_run, reason="No."),
    "skip-review": partial(overrides.skip_review, reason="News."),
}


def accepts(move, run):
    with transaction.atomic(), patch("pipeline.actions.overrides.settle"):
        try:
            MOVES[move](run.pk, by=operator())
        except InvalidTransition, BadInput:
            return False
        finally:
            transaction.set_rollback(True)
    return True


def changes_nothing(run):
    """Moves that are not offered, and are let pass because the run is doing that already."""
    asked_for = {Run.Status.PAUSED: {"pause"}, Run.Status.CANCELLED: {"cancel"}}.get(run.stop_as, set())
    waits_again = {"resume", "next", "all"} if run.halt_reason == Halt.SCHEDULED else set()
    return asked_for | waits_again | ({"all"} if run.is_under_way else set())


class Editor:
    def __init__(self, newsroom, run, dice):
        self.newsroom, self.pk, self.dice = newsroom, run.pk, dice
        self.history, self.faults, self.on_the_site = [], [], None
        self.is_calm, self.compared = False, set()

    @property
    def run(self):
        return Run.objects.get(pk=self.pk)

    def expect(self, holds, fault):
        if not holds:
            self.faults.append(f"{fault}, after {self.history}")

    def act(self):
        run, by = self.run, operator()
        offered = set(open_moves(run, by))
        self.compare(offered, run)
        rare = {"reject": 0.2, "force-publish": 0.3, "cancel": 0.3, "skip-review": 0.3, "approve": 3, "all": 3}
        choices = [(move, partial(MOVES[move], run.pk), rare.get(move, 1)) for move in sorted(offered)]
        choices += [] if run.is_under_way else self.other_actions(run)
        name, action, _ = self.dice.choices(choices, [weight for *_, weight in choices])[0]
        self.history.append(f"{name} ({run.status} {run.halt_reason})")
        with suppress(InvalidTransition, BadInput):
            action(by=by)

    def compare(self, offered, run):
        state = (run.status, run.halt_reason, run.stop_as, *run.stages.unfinished().values_list("step", "status"))
        if state not in self.compared:
            self.compared.add(state)
            accepted = {move for move in MOVES if accepts(move, run)}
            self.expect(offered <= accepted <= offered | changes_nothing(run), f"{offered ^ accepted} at {state}")

    def other_actions(self, run):
        step = self.dice.choice([*(stage.step for stage in run.own_stages()), *run.plan.starts][-6:])
        time = self.dice.choice([None, timezone.now() + timedelta(days=1)])
        actions = [
            (f"retry {step}", partial(controls.retry_stage, run.pk, step=step), 2),
            (f"time {bool(time)}", partial(publishing.set_publication_time, run.pk, time), 0.4),
            ("hold", partial(publishing.publish_run, run.pk, hold=True), 0.5),
            ("force and hold", partial(overrides.force_publish, run.pk, reason="Now.", hold=True), 0.3),
        ]
        if text := run.project.newest(["post.md", *run.plan.deliverable.names]):
            words = self.dice.choice([f"It saved {self.dice.randrange(900, 999)} lives [S1].", "I am convinced."])
            edited = f"{text.text}\n{words}\n"
            actions += [
                (f"add '{words}'", partial(editing.edit_artifact, run.pk, text.name, edited, replaces=None), 2),
                ("restore", partial(editing.restore_version, run.pk, text.name, 1, replaces=None), 0.7),
                ("audit again", partial(mending.audit_again, run.pk, text.name), 0.5),
            ]
        return actions

    def let_it_work(self):
        while self.run.is_under_way:
            self.newsroom.drive(self.run)
        run = self.run
        self.expect(not run.stages.filter(message__contains="fault of its own"), "A fault of our own")
        self.expect(not run.stages.filter(status=Stage.Status.RUNNING), "A stage still runs")
        self.expect(not (run.has_ended and run.stages.unfinished()), "A stage is unfinished")
        if run.status == Run.Status.REJECTED:
            files = [file.read_text() for file in self.newsroom.settings.SITE.posts_folder.glob("*.mdx")]
            self.expect(files == list(filter(None, [self.on_the_site])), "The rejected text is in the site's folder")

    def see_to_the_end(self):
        """Without the overrides, which end any run."""
        self.is_calm = True
        publishing.set_publication_time(self.pk, None, by=operator())
        for _ in range(30):
            self.let_it_work()
            offered = open_moves(self.run, operator())
            if not (move := next((each for each in ("approve", "all") if each in offered), None)):
                break
            MOVES[move](self.pk, by=operator())
        self.expect(self.run.has_ended, f"It cannot end: {self.run.message}")

    def answer(self, usual, asked):
        if not self.is_calm and self.dice.random() < 0.08:
            in_transaction(self.act)()
        if not self.is_calm and self.dice.random() < 0.03:
            return api_error(400, "invalid_request_error")
        return usual(asked)

    def deploy(self, posts, *_):
        if not self.is_calm and self.dice.random() < 0.6:
            raise DeployError("The host is away.")
        self.on_the_site = None if posts[0].is_withdrawn else posts[0].mdx

    def save_version(self, article, site, *, key):
        run = self.run
        formatted = run.stages.get(status=Stage.Status.RUNNING, agent="blog-publisher").inputs["artifacts"][0]
        text = Artifact.objects.get(pk=Artifact.objects.get(pk=formatted).stage.inputs["artifacts"][0])
        gates = [step.name for step in run.plan.steps if step.kind == "audit" and step.gate]
        audits = [each for each in run.stages.filter(step__in=gates) if each.inputs.get("artifacts") == [text.pk]]
        has_passed = any(audit.verdict == Stage.Verdict.PASS or audit.approved_by_id for audit in audits)
        asked = run.events.filter(kind__in=(Event.Kind.PUBLICATION_ASKED, Event.Kind.PUBLICATION_FORCED)).last()
        is_forced = run.publisher_id and asked.kind == Event.Kind.PUBLICATION_FORCED and asked.subject == str(text)
        self.expect(has_passed or is_forced, f"{text} was published without its audit")
        self.expect(text == run.project.newest([text.name]), f"{text} was published after an edit")
        return releasing.save_version(article, site, key=key)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("flow", ["research-blog", "editorial", "brew", "content-pipeline"])
def test_no_sequence_of_actions_breaks_a_run(newsroom, monkeypatch, flow, seed):
    dice, staff = random.Random(f"{flow} {seed}"), newsroom.model
    is_blog = flow == "research-blog"
    run = newsroom.start(
        flow,
        web=False,
        sources=[memo(0)],
        parameters={"min_words": 20, "min_sources": 1} if is_blog else {},
        preset=dice.choice(["", "supervised"]) if is_blog else "",
        draft="# Timing\n\nI like storage." if flow != "content-pipeline" and dice.random() < 0.25 else "",
        pause_mode=dice.choice(list(PauseMode)),
    )
    editor = Editor(newsroom, run, dice)
    staff.usual |= {
        "section": lambda asked: staff.section(asked, 1),
        "writer": write,
        "PeerReview": lambda asked: review(8 if editor.is_calm else dice.choice([8, 8, 2])),
        "EditorialDecision": lambda asked: decision(dice.choice(["publish"] * 6 + ["revise", "reject"])),
    }
    newsroom.server.answer = partial(editor.answer, staff)
    monkeypatch.setattr(releasing, "deploy", editor.deploy)
    monkeypatch.setattr(publish, "save_version", editor.save_version)

    for _ in range(ACTIONS_A_RUN):
        if dice.random() < 0.9:
            editor.let_it_work()
        editor.act()
        assert not editor.faults, editor.faults[0]
    editor.see_to_the_end()

    assert not editor.faults, editor.faults[0]
