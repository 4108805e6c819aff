"""What surrounds every command: an open workspace, and one clear message for any failure."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from pensieve.cli.terminal import Exit, say
from pipeline.errors import BadInput, InvalidTransition, PensieveError
from publishing.errors import BadArticle, PublishingError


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
    """Modules that use the database can be imported only inside this."""
    from django.db import OperationalError

    from pensieve.workspace import open_workspace

    with plain_errors():
        try:
            open_workspace()
            yield
        except OperationalError as error:
            cause = str(error).strip().splitlines()[0]
            raise PensieveError(f"The database cannot be used: {cause}. Check DATABASE_URL and the disk.") from None
