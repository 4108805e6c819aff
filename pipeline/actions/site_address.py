"""The public address of the site that the posts go to, given at the desk. It is linked to and never fetched."""

from django.conf import settings
from django.contrib.auth.models import User

from pipeline.actions.permissions import require_permission
from pipeline.actions.variables import CHANGE, PLAIN, require_changeable, write_variables
from pipeline.actions.webhooks import checked_address
from pipeline.errors import BadInput


def save_site_address(url: str, *, by: User) -> None:
    """With none, posts are at home on the built-in blog."""
    require_permission(by, CHANGE)
    url = url and checked_address(url).rstrip("/")
    if url and ("@" in url or not PLAIN.fullmatch(url)):
        raise BadInput("Write the address as https://example.com or https://example.com/blog, with nothing after it.")
    if url != settings.SITE.url:
        require_changeable(variables := {"PENSIEVE_SITE_URL": url})
        write_variables(variables, by)
