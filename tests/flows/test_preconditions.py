"""Refusals that the desk's forms and the API's shapes keep people from meeting, and that the actions still owe."""

from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User

from pipeline.actions import (
    answers,
    checking,
    claims,
    controls,
    editing,
    flows,
    keys,
    memory,
    mending,
    posts,
    publishing,
    rechecks,
    search,
    sign_in,
    site_address,
    tokens,
    topics,
    users,
    webhooks,
    workspace,
)
from pipeline.actions.permissions import operator
from pipeline.actions.roles import Role
from pipeline.engine.leases import claim
from pipeline.errors import BadInput, InvalidTransition, NotFound
from pipeline.models import ClaimCheck, Event
from publishing.models import Publication
from tests.support.newsroom import memo
from tests.support.people import PASSWORD, person

AUDITED = """
name: audited
deliverable: draft.md
steps:
  write: {prompt: work.md, writes: draft.md}
  audit: {kind: audit, reads: draft.md, writes: audit.md, gate: {require: unretrieved == 0}}
"""


def refused(kind, words, action, *arguments, **details):
    by, events = operator(), Event.objects.count()
    with pytest.raises(kind, match=words):
        action(*arguments, by=by, **details)
    assert Event.objects.count() == events


def test_accounts_and_tokens_that_could_not_work_are_refused(db):
    with pytest.raises(BadInput, match="no users yet"):
        users.find_person("editor")
    editor, roleless = person("editor"), User.objects.create_user("roleless")
    for name, words in {"editr": "Did you mean 'editor'", operator().username: "built-in account"}.items():
        with pytest.raises(BadInput, match=words):
            users.find_person(name)
    token = tokens.revoke_token(tokens.issue_token("editor", Role.EDITOR, by=operator()).token.pk, by=operator())
    users.change_user(editor.pk, role=Role.EDITOR, email="", active=False, by=operator())

    refused(NotFound, "no token 0", tokens.revoke_token, 0)
    refused(InvalidTransition, "already revoked", tokens.revoke_token, token.pk)
    refused(BadInput, "switched off", tokens.issue_token, "editor", Role.EDITOR)
    refused(InvalidTransition, "no role", sign_in.issue_link, roleless.pk)


def test_the_actions_behind_one_time_links_check_the_link_themselves(db):
    person("editor")

    with pytest.raises(InvalidTransition, match="has been used"):
        sign_in.set_up_admin("wrong", "admin", PASSWORD)
    with pytest.raises(InvalidTransition, match="has been used"):
        sign_in.use_link("editor", "wrong", f"{PASSWORD} of my own")


def test_settings_that_could_not_work_are_refused(newsroom, monkeypatch):
    hook = {"url": f"{newsroom.web.url}/hook"}
    off = webhooks.save_webhook(name="Chat", active=False, by=operator(), **hook)
    newsroom.change("MODELS", anthropic_api_key="")
    monkeypatch.setenv("PENSIEVE_SITE_URL", "https://example.org")

    refused(BadInput, "printable", webhooks.save_webhook, name="Chat\a", **hook)
    refused(BadInput, "not active", webhooks.ping_webhook, off.pk)
    refused(NotFound, "no webhook 0", webhooks.ping_webhook, 0)
    refused(NotFound, "no delivery 0", webhooks.redeliver, 0)
    refused(BadInput, "No model is configured", keys.try_models)
    refused(BadInput, "not a model's name", keys.save_key, "anthropic", newsroom.server.key, "a\nDEBUG=1")
    refused(BadInput, "Choose from", search.save_search, ["anthropic", "another"], {})
    refused(BadInput, "built-in flow", flows.remove_flow, "brew")
    refused(BadInput, "outranks", site_address.save_site_address, "https://example.com")
    refused(BadInput, r"^budget\.run", workspace.change_setting, "budget.run", "plenty")


def test_work_that_could_not_be_done_is_not_started(newsroom):
    links = "\n\n".join(f"Sales [fell]({newsroom.web.url}/{number})." for number in range(checking.MOST_LINKS + 1))

    refused(BadInput, "not a budget", newsroom.start, budget_usd=-1)
    refused(BadInput, "needs a topic", newsroom.start, "editorial", " ")
    refused(BadInput, "takes no draft", newsroom.start, newsroom.flow(AUDITED), draft="Mine.")
    refused(BadInput, "too long for a brief", newsroom.start, brief="a" * 20_001)
    refused(BadInput, "A title may have", topics.inject_topic, "a" * (topics.MAX_TITLE + 1))
    refused(BadInput, "no tier 4", topics.inject_topic, "Tides", tier=4)
    refused(NotFound, "no topic 0", topics.start_topic, 0)
    refused(BadInput, "not UTF-8", checking.start_check, "S\0a\0l\0e\0s\0")
    refused(BadInput, "Check it in parts", checking.start_check, links)


def test_a_run_is_not_steered_where_it_cannot_go(newsroom):
    unbegun, stopping = newsroom.start("brew"), newsroom.start("brew")
    controls.pause_run(unbegun.pk, by=operator())
    claim(stopping.pk)
    controls.cancel_run(stopping.pk, by=operator())
    penniless = newsroom.run("brew", budget_usd=0)
    at_the_door = newsroom.run(newsroom.flow(AUDITED.replace("steps:", "steps:\n  allow: {kind: human}")))
    check = newsroom.drive(checking.start_check("Tides turn.", by=operator()))

    refused(InvalidTransition, "nothing yet", controls.retry_stage, unbegun.pk)
    refused(InvalidTransition, "already being cancelled", controls.pause_run, stopping.pk)
    refused(InvalidTransition, "waiting for money", answers.send_back_run, penniless.pk, note="Again.")
    refused(InvalidTransition, "nothing to send back", answers.send_back_run, at_the_door.pk, note="Again.")
    refused(InvalidTransition, "no article of its own", publishing.publish_run, check.pk)
    refused(BadInput, "title cannot be used", publishing.describe_post, unbegun.pk, {"title": 3})
    for time in (datetime.fromisoformat("2030-05-01T09:00"), datetime(30, 5, 1, tzinfo=UTC)):
        refused(BadInput, "time in full", publishing.set_publication_time, unbegun.pk, time)


def test_an_edit_of_what_is_not_there_or_is_being_worked_on_is_refused(newsroom):
    newsroom.model.script("text", ["Sales fell 14% [S9].\n\nCosts rose 41%."])
    run = newsroom.run(newsroom.flow(AUDITED), sources=[memo(0)])
    unknown_source, uncited = ClaimCheck.objects.order_by("pk")
    first, absent = mending.Spot("draft.md", 1, 0), mending.Spot("draft.md", 1, -1)
    note = memory.add_note("voice", "Plain.", by=operator())

    refused(NotFound, "no version 2", editing.restore_version, run.pk, "draft.md", 2, replaces=None)
    refused(BadInput, "no paragraph 0", editing.lock_paragraph, run.pk, "draft.md", 0, version=None)
    refused(NotFound, "no source S2", editing.make_source_public, run.pk, 2)
    refused(NotFound, "no source S2", mending.cite_source, run.pk, first, 2, alone=True)
    refused(BadInput, "no such sentence", mending.cut_sentence, run.pk, absent)
    refused(InvalidTransition, "not an article", mending.audit_again, run.pk, "audit.md")
    refused(InvalidTransition, "no source S9", claims.vouch, unknown_source.pk, reason="I know it.")
    refused(InvalidTransition, "Nobody has vouched", claims.withdraw_vouch, uncited.pk)
    refused(NotFound, "no version 2", memory.note_text, note.pk, 2)
    refused(NotFound, "no claim 0", claims.vouch, 0, reason="I know it.")
    refused(NotFound, "no finding 0", rechecks.dismiss_finding, 0, reason="Harmless.")

    claims.vouch(uncited.pk, reason="I know it.", by=operator())
    controls.retry_stage(run.pk, step="write", by=operator())

    refused(InvalidTransition, "is at work", claims.withdraw_vouch, uncited.pk)
    refused(InvalidTransition, "is at work", mending.cut_sentence, run.pk, first)


def test_a_post_is_changed_only_as_its_state_allows(newsroom, short_articles):
    slug, correction = newsroom.run().publication.slug, posts.Correction(title="Timing")

    refused(InvalidTransition, "not withdrawn", posts.republish_post, slug, reason="It was right.")
    refused(BadInput, "would be empty", posts.correct_post, slug, posts.Correction(body=" "))
    Publication.objects.update(released=False)  # As after a first deployment that failed.
    refused(InvalidTransition, "never been on the site", posts.deploy_post, slug)
    refused(InvalidTransition, "not on the site", posts.correct_post, slug, correction)
    Publication.objects.update(released=True)
    posts.withdraw_post(slug, reason="It was wrong.", by=operator())
    refused(InvalidTransition, "not on the site", posts.correct_post, slug, correction)
