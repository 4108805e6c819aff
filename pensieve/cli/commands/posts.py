"""Posts on the site."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy from django.conf import settings

from pensieve.cli.commands.app import AsJson, Reason, app
from pensieve.cli.opening import workspace
from pensieve.cli.terminal import output, output_json, say
lazy from pensieve.cli import reports
lazy from pipeline.actions import posts as post_actions
lazy from pipeline.actions.overrides import publish_articles
lazy from pipeline.actions.permissions import operator
lazy from pipeline.actions.posts import Correction, correct_post, find_post, republish_post, withdraw_post
lazy from pipeline.wording import counted
lazy from publishing.files import as_file, file_key, read_article
lazy from publishing.models import Publication
lazy from publishing.site import LIVE

Slug = Annotated[str, Argument(metavar="SLUG")]


@app.command()
def publish(files: Annotated[list[Path], Argument(metavar="FILE...")], reason: Reason, as_json: AsJson = False) -> None:
    """Put Markdown written elsewhere on the live site, marked as not checked."""
    with workspace():
        articles = [(file_key(file), read_article(file)) for file in files]
        reports.list_posts(publish_articles(articles, by=operator(), reason=reason), as_json=as_json)


@app.command()
def posts(as_json: AsJson = False) -> None:
    """List the posts of the live site, newest first."""
    with workspace():
        fields = ("slug", "title", "path", "status", "checked", "date", "updated")
        rows = list(Publication.objects.filter(site=LIVE).values(*fields))
        if as_json:
            output_json([{**row, "date": str(row["date"]), "updated": str(row["updated"])} for row in rows])
        elif rows:
            output("\n".join(f"{row['date']}  {row['status']:<11}  {row['slug']:<40}  {row['title']}" for row in rows))
        else:
            say('There are no posts yet. Write one: pensieve write "A TOPIC"')


@app.command()
def correct(
    slug: Slug,
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="The whole new text, under its headline.")] = None,
    note: Annotated[str, Option(metavar="TEXT", help="A dated note to readers. A typo needs none.")] = "",
    show: Annotated[bool, Option("--show", help="Print the post's Markdown to edit, and change nothing.")] = False,
) -> None:
    """Publish a new version of a post, without any model."""
    with workspace():
        if show:
            output(as_file(find_post(slug).as_article()))
            return
        new = read_article(file) if file else None
        correction = Correction(note, new.body, new.title) if new else Correction(note)
        output(correct_post(slug, correction, by=operator()).path)


@app.command()
def withdraw(slug: Slug, reason: Reason) -> None:
    """Take a post off the site, keeping its versions."""
    with workspace():
        withdraw_post(slug, by=operator(), reason=reason)
        say(f"Withdrew {slug}. To undo that: pensieve republish {slug} --reason TEXT")


@app.command()
def republish(slug: Slug, reason: Reason) -> None:
    """Put a withdrawn post back on the site."""
    with workspace():
        output(republish_post(slug, by=operator(), reason=reason).path)


@app.command("export-site")
def export_site(deploy: Annotated[bool, Option("--deploy", help="Deploy the files too.")] = False) -> None:
    """Write all of the site's files from the database, as after a restore."""
    with workspace():
        exported = post_actions.export_site(by=operator(), deploying=deploy)
        say(f"{settings.SITE.root} holds {counted(len(exported), 'post')} from the database.")
