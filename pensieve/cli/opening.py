"""What surrounds every command: an open workspace, and one clear message for any failure."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from pensieve.cli.terminal import Exit, say
from pipeline.errors import BadInput, InvalidTransition, PensieveError
from publishing.errors import BadArticle, PublishingError
lazy from pensieve.workspace import database_errors, open_workspace


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (PensieveError, PublishingError) as error:
        say(str(error))
        bad_input = isinstance(error, BadInput | InvalidTransition | BadArticle)
        raise typer.Exit(Exit.BAD_INPUT if bad_input else Exit.FAILED) from None


@contextmanager
def workspace() -> Iterator[None]:
    """Modules that use the database must be imported lazily, and used only inside this."""
    with plain_errors(), database_errors():
        open_workspace()
        yield
