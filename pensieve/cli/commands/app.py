"""The command itself, and the options that several of its commands share."""

from typing import Annotated

import typer
from typer import Argument, Option


def group(help: str) -> typer.Typer:
    return typer.Typer(
        help=help, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = group("An editorial desk: a topic goes in, and a checked and cited article comes out.")

RunId = Annotated[int, Argument(metavar="RUN_ID", min=1, max=2**63 - 1)]
AsJson = Annotated[bool, Option("--json", help="Put one JSON value on standard output.")]
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for the audit trail.")]
Budget = Annotated[float | None, Option(metavar="DOLLARS", help="The most that the run may spend.")]
Offline = Annotated[bool, Option("--offline", help="Use no model. The result is only a preview.")]
Sources = Annotated[
    list[str] | None, Option("--source", metavar="FILE_FOLDER_OR_URL", help="A source to draw on. Repeatable.")
]
PublicSources = Annotated[
    list[str] | None,
    Option("--public-source", metavar="FILE_OR_FOLDER", help="A source that anyone may read already. Repeatable."),
]
