"""The reader's pages, and posts at the desk and the command line."""

import json
import re
import shlex
import sys
from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.urls import reverse
from typer.testing import CliRunner

from pensieve.bundled import bundled
from pensieve.cli.commands import app
from pipeline.actions.overrides import publish_articles
from pipeline.actions.permissions import operator
from pipeline.actions.posts import Correction, correct_post, deploy_post, withdraw_post
from pipeline.actions.workspace import change_setting
from pipeline.errors import BadInput, InvalidTransition
from pipeline.models import Event
from publishing.article import Article
from publishing.errors import DeployError
from publishing.models import Publication
from publishing.posts import save_post, write_posts
from tests.support.people import person, signed_in

pytestmark = pytest.mark.django_db

RAIN = "/research/notes/rain"
ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture(autouse=True)
def live_site(settings, site):
    settings.SITE = site


def publish(title="Rain", **fields):
    article = Article(**{"title": title, "body": "Wet."} | fields)
    return publish_articles([(title, article)], by=operator(), reason="Imported")[0]


def make_public():
    change_setting("blog.public", "true", by=operator())


def test_the_blog_is_for_editors_until_it_is_made_public(client):
    publish()
    pages = [reverse("blog"), RAIN, f"{RAIN}.record.json", reverse("blog-feed"), "/sitemap.xml"]
    for visitor, status in [(client, 404), (signed_in("researcher"), 404), (signed_in("editor"), 200)]:
        assert [visitor.get(page).status_code for page in pages] == [status] * len(pages)

    make_public()
    assert [client.get(page).status_code for page in pages] == [200] * len(pages)
    assert "were not checked" in client.get(RAIN).text


def test_the_front_door_leads_to_the_blog_once_it_is_public(client):
    assert client.get("/").url == "/admin/"
    make_public()
    assert client.get("/").url == "/research/notes/"


def test_previews_and_posts_that_never_went_out_are_not_on_the_blog(client, site, tmp_path):
    make_public()
    previews = site.preview(tmp_path / "preview")
    write_posts([save_post(Article(title="Rain", body="Wet.", offline=True), previews, key="a")], previews)
    save_post(Article(title="Rain", body="Wet."), site, key="a")

    assert client.get(RAIN).status_code == 404
    assert not any("rain" in client.get(reverse(name)).text.lower() for name in ("blog", "blog-feed", "blog-sitemap"))


def test_the_index_is_paged_and_tagged(client, django_assert_max_num_queries):
    make_public()
    for day in range(1, 23):
        publish(f"Day {day}", published=date(2020, 1, day), tags=("C++ & é/#",) if day % 2 else ())

    def titles(address):
        return re.findall(r">Day (\d+)</a>", client.get(address).text)

    with django_assert_max_num_queries(4):
        assert titles(reverse("blog")) == [str(day) for day in range(22, 2, -1)]
    assert titles(reverse("blog") + "?page=2") == ["2", "1"]
    assert len(titles(re.search(r'class="tag" href="(.+?)"', client.get(reverse("blog")).text)[1])) == 11
    assert {client.get(f"{reverse('blog')}?{query}").status_code for query in ("page=3", "page=x", "tag=%00x")} == {404}


def test_markup_stays_text_on_every_page_and_the_feed_is_xml():
    markup = '<script>a()</script> & "more" \ufffe'
    post = publish(markup, slug="rain", description=markup, author=markup, tags=(markup,), body=f"A\x0b{markup}")
    correct_post("rain", Correction(note=markup), by=operator())
    editor = signed_in("editor")
    desk = [reverse(f"admin:publishing_publication_{name}", args=[post.pk]) for name in ("change", "correct")]
    desk += [reverse("admin:publishing_publication_version", args=[post.pk, post.history.last().pk])]

    for page in [reverse("blog"), RAIN, reverse("admin:publishing_publication_changelist"), *desk]:
        text = editor.get(page).text
        assert "&lt;script&gt;a()" in text and "<script>a()" not in text
    entry = ElementTree.fromstring(editor.get(reverse("blog-feed")).content).find(f"{ATOM}entry")
    assert entry.findtext(f"{ATOM}title").startswith("<script>")
    assert "Correction" in entry.findtext(f"{ATOM}content")
    assert "<script>" not in entry.findtext(f"{ATOM}content") + entry.findtext(f"{ATOM}summary")
    assert ElementTree.fromstring(editor.get("/sitemap.xml").content)[1][0].text == f"http://testserver{RAIN}"


def test_an_editor_withdraws_a_post_and_publishes_it_again(client, site):
    make_public()
    post, editor = publish(), signed_in("editor")
    withdraw, again = (
        reverse(f"admin:publishing_publication_{name}", args=[post.pk]) for name in ("withdraw", "republish")
    )
    assert signed_in("researcher").post(withdraw, {"reason": "No."}).status_code == 403
    assert editor.post(withdraw, {"reason": " "}).status_code == client.get(RAIN).status_code == 200

    editor.post(withdraw, {"reason": "A legal threat"})
    assert client.get(RAIN).status_code == client.get(f"{RAIN}.record.json").status_code == 410
    assert "legal" not in client.get(RAIN).text and "Rain" not in client.get(reverse("blog")).text
    assert (json.loads(site.index_file.read_text()), list(site.posts_folder.iterdir())) == ([], [])
    assert Event.objects.filter(kind="withdrawn", actor=editor.user, reason="A legal threat").exists()
    assert "already withdrawn" in editor.post(withdraw, {"reason": "Again"}).text

    editor.post(again, {"reason": "Settled"})
    assert (client.get(RAIN).status_code, site.post_file("rain").read_text()) == (200, post.mdx)


def test_a_withdrawal_that_was_not_deployed_can_be_repeated(settings, site):
    publish()
    settings.SITE = replace(site, deploy_command=shlex.join([sys.executable, "-c", "exit(1)"]))
    with pytest.raises(DeployError):
        withdraw_post("rain", by=operator(), reason="Wrong")
    assert Publication.objects.get().status == "withdrawing"

    settings.SITE = site
    deploy_post("rain", by=operator())
    assert Publication.objects.get().status == "withdrawn"


def test_a_correction_is_refused_if_it_is_stale_empty_or_not_allowed():
    post = publish()
    with pytest.raises(BadInput, match="Nothing has changed"):
        correct_post("rain", Correction(body="Wet.\r\n", title="Rain"), by=operator())
    with pytest.raises(PermissionDenied):
        correct_post("rain", Correction(body="Dry."), by=person("researcher"))
    correct_post("rain", Correction(body="Damp.", replaces=post.revision), by=operator())
    with pytest.raises(InvalidTransition, match="changed since"):
        correct_post("rain", Correction(body="Dry.", replaces=post.revision), by=operator())


def test_the_commands(settings, site, tmp_path, monkeypatch):
    monkeypatch.setattr("pensieve.workspace.open_workspace", lambda: None)

    def pensieve(*arguments):
        return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)

    publish("Rain *and* <hail>", slug="rain"), publish("Snow")
    (tmp_path / "new.md").write_text(pensieve("correct", "rain", "--show").stdout.replace("Wet", "Damp"))
    pensieve("correct", "rain", tmp_path / "new.md", "--note", "It was damp.")
    pensieve("withdraw", "snow", "--reason", "Wrong")
    listed = [(post["title"], post["status"]) for post in json.loads(pensieve("posts", "--json").stdout)]
    assert listed == [("Snow", "withdrawn"), ("Rain *and* <hail>", "published")]
    assert pensieve("withdraw", "fog", "--reason", "Wrong").exit_code == 2

    settings.SITE = restored = replace(site, root=tmp_path / "restored", deploy_command="no-such-program")
    assert pensieve("export-site").exit_code == 0
    assert "Damp." in restored.post_file("rain").read_text()
    for file in filter(lambda file: file.is_file(), site.root.rglob("*")):
        assert (restored.root / file.relative_to(site.root)).read_bytes() == file.read_bytes()


def test_every_link_anchor_and_picture_of_the_manual_leads_somewhere():
    client = Client()
    addresses = [reverse("help"), *(reverse("help-page", args=[file.stem]) for file in bundled("docs").glob("*.md"))]
    pages = {address: client.get(address).text for address in addresses}
    for address, text in pages.items():
        assert "<h1" in text and f'href="{address}"' in pages["/help/"]
        for target, anchor in re.findall(r'href="((?:/help/[^"#]*)|(?=#))#?([^"]*)"', text):
            assert (target or address) in pages, f"{address} links to {target}"
            assert not anchor or f'id="{anchor}"' in pages[target or address], f"{address} links to {target}#{anchor}"
        assert all(client.get(picture).status_code == 200 for picture in re.findall(r'<img [^>]*src="(.+?)"', text))
    assert {client.get(f"/help/{name}").status_code for name in ("none/", "../pyproject.toml", "flows.md")} == {404}
