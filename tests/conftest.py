import shutil

import pytest

from pipeline.llm.settings import ModelSettings
from pipeline.models.connections import close_shared_connections
from pipeline.web.search.settings import SearchSettings
from publishing.site import Site
from tests.support.library import pages
from tests.support.model_server import ModelServer
from tests.support.newsroom import Newsroom
from tests.support.shell import Shell, empty_postgres_database
from tests.support.staff import Staff
from tests.support.web_server import WebServer


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m django_db` selects every test that should run on PostgreSQL too, and `-m slow` those that start programs."""
    for item in items:
        if {"chromium", "migrated_workspace"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if "newsroom" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True))


@pytest.fixture
def stand_ins():
    """The agents, the model server that they answer through, and the web."""
    with WebServer(pages()) as web, ModelServer(staff := Staff(web)) as server:
        yield staff, server, web


@pytest.fixture
def newsroom(transactional_db, settings, tmp_path, stand_ins):
    staff, server, web = stand_ins
    settings.MODELS = ModelSettings(server.key, server.url, retry_deadline=0.3, first_retry_wait=0.01)
    settings.SEARCH = SearchSettings(("anthropic",))
    settings.FETCH_ALLOW = ("127.0.0.0/8",)
    settings.SITE = Site(tmp_path / "site")
    settings.PREVIEW_SITE = settings.SITE.preview(tmp_path / "preview")
    yield Newsroom(settings, tmp_path, staff, server, web)
    close_shared_connections()


@pytest.fixture
def short_articles(newsroom):
    """For tests in which the length of an article plays no part."""
    newsroom.keep_articles_short()


@pytest.fixture(scope="session")
def migrated_workspace(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("migrated"))
    shell("runs")
    return shell.home


@pytest.fixture
def shell(tmp_path, migrated_workspace):
    shell = Shell(tmp_path)
    shutil.copytree(migrated_workspace, shell.home)
    return shell


@pytest.fixture(params=["sqlite", "postgresql"])
def shell_on_each_database(request, shell):
    if request.param == "sqlite":
        yield shell
        return
    with empty_postgres_database() as url:
        shell.env["DATABASE_URL"] = url
        yield shell
