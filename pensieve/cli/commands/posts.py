"""Posts on the site."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from pensieve.cli.commands.app import AsJson, Reason, app
from pensieve.cli.opening import workspace


@app.command()
def publish(files: Annotated[list[Path], Argument(metavar="FILE...")], reason: Reason, as_json: AsJson = False) -> None:
    """Put Markdown written elsewhere on the live site, marked as not checked."""
    with workspace():
        from pensieve.cli import reports
        from pipeline.actions.overrides import publish_articles
        from pipeline.actions.permissions import operator
        from publishing.files import file_key, read_article

        articles = [(file_key(file), read_article(file)) for file in files]
        reports.list_posts(publish_articles(articles, by=operator(), reason=reason), as_json=as_json)
