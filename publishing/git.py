"""Committing our files and pushing them, with everything else in the checkout left as it is."""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from publishing import disk, index, programs
from publishing.errors import DeployError
from publishing.models import Publication
from publishing.site import Site

SECONDS = 120

_PUSHES = 3
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_PATHS_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


@dataclass(frozen=True)
class _Checkout:
    folder: Path
    config: tuple[str, ...] = ()

    def attempt(self, *arguments: str, paths: Sequence[str] = ()) -> programs.Outcome:
        options = [word for setting in self.config for word in ("-c", setting)]
        stdin = "\0".join(f":(literal){path}" for path in paths)
        return programs.run(["git", *options, *arguments], self.folder, seconds=SECONDS, env=_UNATTENDED, stdin=stdin)

    def git(self, *arguments: str, paths: Sequence[str] = ()) -> str:
        outcome = self.attempt(*arguments, paths=paths)
        if outcome.status:
            raise self.failure(arguments[0], outcome)
        return outcome.output.removesuffix("\n")

    def setting(self, name: str) -> str:
        return self.attempt("config", name).output.strip()

    def failure(self, command: str, outcome: programs.Outcome) -> DeployError:
        return DeployError(f"git {command} failed in {self.folder}. Mend it, then try again.\n{outcome.complaint}")


def commit_and_push(publications: Sequence[Publication], site: Site) -> None:
    with disk.locked(site):
        checkout = _with_an_author(_Checkout(site.root))
        remote, branch = _upstream(checkout)
        _commit(checkout, publications, site)
        for _ in range(_PUSHES):
            push = checkout.attempt("push", "--quiet", remote, f"HEAD:{branch}")
            if not push.status:
                return
            if not (theirs := _newer_commit(checkout, remote, branch)):
                break
            checkout.git("merge", "--quiet", "--ff-only", _merge_aside(checkout, theirs, site))
        raise checkout.failure("push", push)


def _with_an_author(checkout: _Checkout) -> _Checkout:
    defaults = {"user.name": "Pensieve", "user.email": "pensieve@localhost"}
    return replace(
        checkout, config=tuple(f"{key}={value}" for key, value in defaults.items() if not checkout.setting(key))
    )


def _upstream(checkout: _Checkout) -> tuple[str, str]:
    branch = checkout.git("branch", "--show-current")
    if not branch:
        raise DeployError(f"{checkout.folder} is not on a branch. Switch to the one to publish, then try again.")
    remote = checkout.setting(f"branch.{branch}.remote") or "origin"
    return remote, checkout.setting(f"branch.{branch}.merge") or f"refs/heads/{branch}"


def _commit(checkout: _Checkout, publications: Sequence[Publication], site: Site) -> None:
    ours = [site.relative(file) for file in (site.index_file, *(site.post_file(post.slug) for post in publications))]
    checkout.git("add", *_PATHS_FROM_STDIN, paths=ours)
    staged = checkout.git("diff", "--cached", "--name-only", "--no-renames", "--relative", "-z").split("\0")
    if changed := sorted(set(ours).intersection(staged)):
        subject = publications[0].slug if len(publications) == 1 else f"{len(publications)} posts"
        checkout.git("commit", "--quiet", "--only", "-m", f"Publish {subject}", *_PATHS_FROM_STDIN, paths=changed)


def _newer_commit(checkout: _Checkout, remote: str, branch: str) -> str:
    """The remote's head, if its having moved on is why the push failed."""
    if checkout.attempt("fetch", "--quiet", remote, branch).status:
        return ""
    theirs = checkout.git("rev-parse", "FETCH_HEAD")
    return theirs if checkout.attempt("merge-base", "--is-ancestor", theirs, "HEAD").status else ""


def _merge_aside(checkout: _Checkout, theirs: str, site: Site) -> str:
    """Merge in a scratch worktree, so that a conflict or a crash never leaves the site half merged."""
    index_path = checkout.git("rev-parse", "--show-prefix") + site.relative(site.index_file)
    hookless = replace(checkout, config=(*checkout.config, f"core.hooksPath={os.devnull}"))
    with tempfile.TemporaryDirectory() as folder:
        hookless.git("worktree", "add", "--quiet", "--detach", folder, "HEAD")
        try:
            return _merge(replace(hookless, folder=Path(folder)), theirs, index_path, site)
        finally:
            hookless.attempt("worktree", "remove", "--force", folder)


def _merge(scratch: _Checkout, theirs: str, index_path: str, site: Site) -> str:
    merge = scratch.attempt("merge", "--ff", "-m", "Merge changes to the site", theirs)
    if merge.status:
        if scratch.git("diff", "--name-only", "--diff-filter=U", "-z") != f"{index_path}\0":
            raise DeployError(
                f"The remote cannot be merged. Run git pull in {site.root}, then try again.\n{merge.complaint}"
            )
        sides = (scratch.attempt("show", f":{stage}:{index_path}").output for stage in (1, 2, 3))
        entries = _merge_entries(*(index.decode(side.encode() or b"[]", site.index_file) for side in sides))
        (scratch.folder / index_path).write_bytes(index.encode(entries))
        scratch.git("commit", "--quiet", "--all", "--no-edit")
    return scratch.git("rev-parse", "HEAD")


def _merge_entries(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    """Both sides add posts at the top, so their lines conflict where their entries do not."""
    was, here, there = (
        {index.slug_of(entry) or json.dumps(entry): entry for entry in side} for side in (base, ours, theirs)
    )
    changed = {name: entry for name, entry in here.items() if was.get(name) != entry}
    added = [entry for name, entry in changed.items() if name not in there]
    return added + [changed.get(name, entry) for name, entry in there.items() if name in here or name not in was]
