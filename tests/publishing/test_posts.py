import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
import yaml
from django.db import connection

from publishing import disk, index, posts
from publishing.article import Article
from publishing.errors import BadArticle, SiteError
from publishing.models import Publication
from publishing.posts import mark_published, save_post, write_posts

pytestmark = pytest.mark.django_db


def save(site, key="one", **fields):
    return save_post(Article(**{"title": "Rain", "body": "Wet."} | fields), site, key=key)


def publish(site, key="one", **fields):
    post = save(site, key, **fields)
    write_posts([post], site)
    return post


def listed(site):
    return json.loads(site.index_file.read_bytes())


def names(site):
    return sorted(file.name for file in site.root.rglob("*") if file.is_file())


def withdraw(post, site):
    Publication.objects.filter(pk=post.pk).update(status="withdrawing")
    write_posts([post], site)


def header(post):
    return yaml.safe_load(Path(post.path).read_text().split("---\n")[1])


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def test_a_post_is_a_file_and_an_entry(site):
    post = publish(site, description="Two\nlines", author="Ada", tags=("a", "a", ""), published=date(2020, 1, 2))

    shared = {"slug": "rain", "title": "Rain", "description": "Two lines", "author": "Ada", "tags": ["a"]}
    shared |= {"date": "2020-01-02", "updated": "2020-01-02"}
    assert listed(site) == [
        shared
        | {"id": "rain", "url": "/research/notes/rain", "path": "content/research/notes/rain.mdx"}
        | {"revision": post.revision}
    ]
    assert post.path == str(site.root / "content/research/notes/rain.mdx")
    assert header(post).items() >= (shared | {"checked": False}).items()
    assert Path(post.path).read_text().endswith("---\n\nWet.\n")
    assert names(site) == ["posts.json", "rain.mdx", "rain.record.json"]
    assert "were not checked" in json.loads(site.record_file("rain").read_text())["summary"]


def test_files_have_ordinary_permissions(site, tmp_path):
    put(tmp_path / "ordinary", "")
    assert Path(publish(site).path).stat().st_mode == (tmp_path / "ordinary").stat().st_mode


def test_the_same_key_updates_the_post(site):
    first = publish(site, published=date(2020, 1, 2))
    second = publish(site, title="Snow", body="Cold.", checked=True)

    assert (second.pk, second.slug, second.date) == (first.pk, "rain", date(2020, 1, 2))
    assert second.updated > first.updated
    assert [version.markdown for version in second.history.all()] == ["Wet.", "Cold."]
    assert [entry["title"] for entry in listed(site)] == ["Snow"]
    assert header(second)["checked"] is True


def test_an_entry_keeps_keys_added_by_hand_and_loses_a_correction_that_was_taken_back():
    old = {"slug": "rain", "hero": "rain.png", "corrections": [{"note": "Wrong."}]}

    assert index.with_entries([old], [{"slug": "rain"}], ()) == [{"slug": "rain", "hero": "rain.png"}]


def test_an_entry_is_ours_only_if_both_its_id_and_its_file_are():
    ours = {"id": "rain", "path": "content/rain.mdx"}

    assert index.is_entry_of("rain", ours)
    assert not any(index.is_entry_of("rain", ours | theirs) for theirs in ({"id": 7}, {"path": "content/rain.md"}))


def test_the_index_is_newest_first_with_an_entry_to_a_line():
    entries = [{"slug": "a", "date": "2020-01-02"}, {"slug": "b", "date": "2021-01-02"}]

    assert index.encode(entries).decode().splitlines() == [
        "[",
        f"  {json.dumps(entries[1])},",
        f"  {json.dumps(entries[0])}",
        "]",
    ]


def test_only_the_version_that_went_out_counts_as_published(site):
    first = publish(site)
    mark_published([first])
    assert save(site).status == "published"

    save(site, body="Changed.")
    mark_published([first])
    assert Publication.objects.get().status == "saved"


def test_the_same_article_changes_nothing(site):
    first = publish(site, published=date(2020, 1, 2))
    files = [Path(first.path).stat().st_ino, site.index_file.stat().st_ino]
    again = publish(site)
    assert (again.updated, again.history.count()) == (first.updated, 1)
    assert [Path(first.path).stat().st_ino, site.index_file.stat().st_ino] == files


@pytest.mark.parametrize(
    ("fields", "slug"),
    [
        ({"title": "What’s new: Größe & café?"}, "whats-new-grosse-cafe"),
        ({"title": "Привет, мир"}, "privet-mir"),
        ({"title": "北京的雨"}, "bei-jing-de-yu"),
        ({"title": "???"}, "post"),
        ({"title": "Index"}, "index-2"),
        ({"title": "seven77 " * 30}, "-".join(["seven77"] * 10)),
        ({"title": "x" * 300}, "x" * 80),
        ({"slug": "old_name"}, "old_name"),
        ({"slug": "../../Etc"}, "etc"),
    ],
)
def test_slugs(site, fields, slug):
    assert save(site, **fields).slug == slug


def test_a_slug_avoids_every_other_post(site):
    save(site, "other")
    put(site.posts_folder / "Rain-2.MDX", "theirs")
    put(site.posts_folder / "rain-3.md", "theirs")
    put(site.index_file, json.dumps([{"slug": "rain-4"}, {"url": "/notes/Rain-5/"}]))
    assert publish(site).slug == "rain-6"


def test_a_lost_race_for_a_slug_takes_the_next(site, monkeypatch):
    save(site, "winner")
    stale = iter(["rain"])
    free_slug = posts.free_slug
    monkeypatch.setattr(posts, "free_slug", lambda *arguments: next(stale, None) or free_slug(*arguments))
    assert save(site).slug == "rain-2"


@pytest.mark.django_db(transaction=True)
def test_writers_side_by_side_lose_nothing(site):
    def work(number):
        try:
            return publish(site, f"key-{number % 6}").slug
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        slugs = set(pool.map(work, range(12)))
    assert len(slugs) == Publication.objects.count() == 6
    assert sorted(entry["slug"] for entry in listed(site)) == sorted(slugs)


def test_the_lock_holds_against_another_process(site):
    script = (
        "import pathlib, sys; from publishing import disk, site; disk.LOCK_WAIT_SECONDS = 0\n"
        "with disk.locked(site.Site(pathlib.Path(sys.argv[1]))): pass"
    )
    with disk.locked(site):
        other = subprocess.run([sys.executable, "-c", script, site.root], capture_output=True, text=True)
    assert "Another process is still publishing" in other.stderr


def test_the_index_is_newest_first_and_keeps_what_others_wrote(site):
    theirs = [{"slug": "x", "date": "2022-01-01T10:00:00Z", "hero": {"é": "\ud83d"}}, {"title": "Undated"}, 7]
    put(site.index_file, json.dumps(theirs))
    for title, year in [("a", 2023), ("b", 2021), ("c", 2023)]:
        publish(site, title, title=title, published=date(year, 1, 1))
    publish(site, "a", title="a", body="Changed.")

    entries = listed(site)
    assert [entry["slug"] for entry in entries[:4]] == ["c", "a", "x", "b"]
    assert [entries[2], *entries[4:]] == theirs


@pytest.mark.parametrize("content", ["", "[{", '{"posts": []}'])
def test_a_broken_index_is_left_alone(site, content):
    post = save(site)
    put(site.index_file, content)
    with pytest.raises(SiteError, match=r"posts\.json.*left as it is"):
        write_posts([post], site)
    assert site.index_file.read_text() == content
    assert not Path(post.path).exists()


@pytest.mark.parametrize("theirs", ["content/research/notes/rain.mdx", "content/blog/en/posts.json"])
def test_a_post_that_appeared_since_saving_is_not_overwritten(site, theirs):
    post = save(site)
    put(site.root / theirs, '[{"slug": "rain"}]')
    with pytest.raises(SiteError, match="then try again"):
        write_posts([post], site)
    assert (site.root / theirs).read_text() == '[{"slug": "rain"}]'


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_crash_after_any_write_mends_on_repeat(site, monkeypatch, writes):
    publish(site, "other", title="Snow")
    allowed, replace_file = [disk.replace_file] * writes, disk.replace_file
    monkeypatch.setattr(disk, "replace_file", lambda *arguments: allowed.pop()(*arguments))
    with pytest.raises(IndexError):
        publish(site)
    assert [entry["slug"] for entry in listed(site)] == ["snow"]

    monkeypatch.setattr(disk, "replace_file", replace_file)
    publish(site)
    assert [entry["slug"] for entry in listed(site)] == ["rain", "snow"]
    assert len(names(site)) == 5


def test_a_full_disk_leaves_the_old_post_whole(site, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    first = publish(site)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SiteError, match="No space left"):
        publish(site, body="Changed.")
    assert names(site) == ["posts.json", "rain.mdx", "rain.record.json"]
    assert site.post_file("rain").read_text() == first.mdx


def test_a_site_that_cannot_be_written_is_named(site):
    put(site.root, "a file, not a folder")
    with pytest.raises(SiteError, match=f"Cannot write to {site.root}.*PENSIEVE_SITE_DIR"):
        publish(site)


def test_an_offline_article_goes_only_to_the_preview(site, tmp_path):
    post = publish(site.preview(tmp_path / "preview"), offline=True)
    assert header(post)["offline"] is True
    assert post.mdx.split("---\n\n")[1].startswith(
        "> **Offline preview.** This article was put together without a model"
    )

    with pytest.raises(BadArticle, match="offline"):
        save(site, offline=True)
    with pytest.raises(BadArticle, match="offline"):
        write_posts([post], site)
    assert not site.root.exists()


def test_each_machine_catches_up_with_the_others(site, tmp_path):
    other = replace(site, root=tmp_path / "other")
    put(other.index_file, '[{"slug": "foreign"}]')
    rain, _ = publish(site), publish(site, "snow", title="Snow")
    save(site, "unwritten", title="Never written")
    publish(other, "hail", title="Hail")
    assert [entry["slug"] for entry in listed(other)] == ["hail", "snow", "rain", "foreign"]

    withdraw(rain, site)
    snow = publish(site, "snow", title="Snow", body="C\0ld.")
    publish(other, "fog", title="Fog")
    assert [entry["slug"] for entry in listed(other)] == ["fog", "hail", "snow", "foreign"]
    assert other.post_file("snow").read_text() == snow.mdx
    assert not list(other.posts_folder.glob("rain*"))


def test_a_late_writer_does_not_bring_back_an_older_state(site):
    stale = save(site)
    newer = publish(site, body="Newer.")
    write_posts([stale], site)
    assert site.post_file("rain").read_text() == newer.mdx

    withdraw(newer, site)
    write_posts([stale], site)
    assert (listed(site), names(site)) == ([], ["posts.json"])


def test_a_foreign_file_is_neither_withdrawn_nor_in_the_way_of_other_posts(site, tmp_path):
    rain, other = publish(site), replace(site, root=tmp_path / "other")
    put(other.post_file("rain"), "theirs")
    publish(other, "snow", title="Snow")
    withdraw(rain, other)
    assert other.post_file("rain").read_text() == "theirs"
    assert [entry["slug"] for entry in listed(other)] == ["snow"]


def test_the_slug_can_change_until_the_post_is_out(site):
    save(site)
    assert save(site, slug="drizzle").slug == publish(site, slug="drizzle").slug == "drizzle"
    assert save(site, slug="storm").slug == "drizzle"


def test_corrections_are_dated_and_stay(site):
    for _ in range(2):
        publish(site, published=date(2020, 1, 2), correction="Nothing is out to correct.")
    for _ in range(2):
        publish(site, body="Damp.", correction="It was {only}\n<damp>.")
    publish(site, body="Damp!")
    post = publish(site, body="Damp!", correction="The source has retracted it.")

    today = post.updated.isoformat()
    notes = ["It was {only} <damp>.", "The source has retracted it."]
    assert listed(site)[0]["corrections"] == [{"date": today, "note": note} for note in notes]
    assert f"> **Correction, {today}.** It was \\{{only\\}} \\<damp>.\n\n> **Correction" in Path(post.path).read_text()
    assert (post.history.count(), post.date) == (4, date(2020, 1, 2))
