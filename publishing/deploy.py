"""Making written posts public. All of it can be repeated."""

import hmac
import json
import shlex
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import httpx2

from publishing import disk, index, programs
from publishing.errors import DeployError
from publishing.exports import Transact, directly, export
from publishing.git import commit_and_push
from publishing.models import Publication
from publishing.site import Site

COMMAND_SECONDS = 600.0
WEBHOOK_SECONDS = 15.0

_COMMAND_RUNS = 5


def deploy(publications: Sequence[Publication], site: Site, transact: Transact = directly) -> None:
    if not publications:
        return
    if site.deploy_git:
        commit_and_push(publications, site, transact)
    if site.deploy_command.strip():
        _run_until_current(publications, site, transact)
    if site.revalidate_url:
        _revalidate(publications, site)  # Last: it refreshes a cache, so the files must have arrived.


def _run_until_current(publications: Sequence[Publication], site: Site, transact: Transact) -> None:
    """The command may replace the whole site, and so undo what another machine deployed while it ran."""
    with disk.locked(site):
        for _ in range(_COMMAND_RUNS):
            _run_command(publications, site)
            if not (publications := export([], site, transact)):
                return
    raise DeployError("Posts kept changing on other machines while the deploy command ran. Try again.")


def _run_command(publications: Sequence[Publication], site: Site) -> None:
    arguments = shlex.split(site.deploy_command)
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "posts.json")  # A back catalogue would not fit in a variable.
        listing.write_bytes(index.encode(_entries(publications, site)))
        env = _variables(publications[-1], site) | {"PENSIEVE_POSTS_FILE": str(listing)}
        outcome = programs.run(arguments, site.root, seconds=COMMAND_SECONDS, env=env)
    if outcome.status:
        failure = f"The deploy command {arguments[0]} ended with status {outcome.status}. Mend it, then try again."
        raise DeployError(f"{failure}\n{outcome.complaint}".strip())


def _entries(publications: Sequence[Publication], site: Site) -> list[index.Entry]:
    return [index.entry_for(post, site) | ({"withdrawn": True} if post.is_withdrawn else {}) for post in publications]


def _variables(post: Publication, site: Site) -> dict[str, str]:
    return {
        "PENSIEVE_POST_SLUG": post.slug,
        "PENSIEVE_POST_TITLE": post.title,
        "PENSIEVE_POST_URL": site.post_url(post.slug),
        "PENSIEVE_POST_PATH": str(site.post_file(post.slug)),
    }


def _revalidate(publications: Sequence[Publication], site: Site) -> None:
    entries = _entries(publications, site)
    body = json.dumps({"paths": [*(entry["url"] for entry in entries), site.post_route("")], "posts": entries}).encode()
    status = _post(site.revalidate_url, body, signed_headers(body, site.revalidate_secret))
    if not httpx2.codes.is_success(status):
        raise DeployError(
            f"The revalidation webhook answered {status}. "
            "Check PENSIEVE_REVALIDATE_URL and PENSIEVE_REVALIDATE_SECRET, then try again."
        )


def signed_headers(body: bytes, secret: str) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signature = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
    return {
        "Content-Type": "application/json",
        "X-Pensieve-Timestamp": timestamp,
        "X-Pensieve-Signature": f"sha256={signature}",
    }


def _post(url: str, body: bytes, headers: dict[str, str]) -> int:
    try:
        with httpx2.stream("POST", url, content=body, headers=headers, timeout=WEBHOOK_SECONDS) as response:
            return response.status_code
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        # The error's own text may quote the address, and a token with it.
        raise DeployError(
            f"The revalidation webhook did not answer ({type(error).__name__}). "
            "Check PENSIEVE_REVALIDATE_URL and that the site is up, then try again."
        ) from None
