"""Whose memory and byline the daily run has."""

import pytest

from pipeline.actions.memory import add_entry
from pipeline.actions.permissions import operator
from pipeline.actions.roles import Role
from pipeline.actions.schedule import schedule_voice, start_daily_run, start_daily_run_now
from pipeline.actions.topics import inject_topic
from pipeline.actions.users import change_user
from pipeline.errors import BadInput
from tests.support.people import person

HABIT = "Our battery storage pieces are read by town planners."


@pytest.fixture
def editor(newsroom):
    editor = person("editor")
    change_user(editor.pk, role=Role.EDITOR, email="", active=True, byline="The  Energy Desk", by=operator())
    add_entry(text=HABIT, kind="fact", owner=editor, by=editor)
    inject_topic("Battery storage", by=operator())
    newsroom.configure("schedule.enabled", "true")
    newsroom.configure("schedule.hour", "0")
    return editor


def test_the_daily_run_has_the_cellar_and_byline_of_its_owner(newsroom, editor):
    newsroom.configure("schedule.owner", "editor")

    run = newsroom.drive(start_daily_run())

    assert HABIT in str(run.stages.first().inputs)
    assert [post["author"] for post in newsroom.posts] == ["The Energy Desk"]
    assert run.events.filter(kind="started").get().actor.username == "scheduler"
    assert "editor’s voice and Cellar" in schedule_voice()


def test_without_an_owner_whose_account_is_on_it_says_that_it_has_only_shared_memory(newsroom, editor):
    with pytest.raises(BadInput, match=r"schedule\.owner: There is no user 'editr'\. Did you mean 'editor'"):
        newsroom.configure("schedule.owner", "editr")
    newsroom.configure("schedule.owner", "editor")
    assert start_daily_run_now(by=operator()).project.owner == editor

    change_user(editor.pk, role=Role.EDITOR, email="", active=False, by=operator())

    assert start_daily_run().project.owner.username == "scheduler"
    assert "only the shared voice and Cellar" in schedule_voice()
