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
from publishing.exports import Transact, export, posts_named
from publishing.models import Publication
from publishing.post_files import is_marked, mark_in
from publishing.site import Site

SECONDS = 120

_PUSHES = 5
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


def commit_and_push(publications: Sequence[Publication], site: Site, transact: Transact) -> None:
    with disk.locked(site):
        checkout = _with_an_author(_Checkout(site.root))
        remote, branch = _upstream(checkout)
        for _ in range(_PUSHES):
            touched = [*publications, *transact(posts_named)(_uncommitted(checkout, site), site)]
            _commit(checkout, touched, site, _subject(publications))
            push = checkout.attempt("push", "--quiet", remote, f"HEAD:{branch}")
            if not push.status:
                return
            if not (theirs := _newer_commit(checkout, remote, branch)):
                break
            checkout.git("merge", "--quiet", "--ff-only", _merge_aside(checkout, theirs, site))
            export(touched, site, transact)  # Whatever the merge made of our posts, the database is right.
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


def _uncommitted(checkout: _Checkout, site: Site) -> set[str]:
    """Slugs of files that changed, as they do when the folder catches up with another machine's posts."""
    folder = f":(literal){site.relative(site.posts_folder)}"
    paths = checkout.git("ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", folder)
    return {Path(path).name.partition(".")[0] for path in paths.split("\0") if path}


def _subject(posts: Sequence[Publication]) -> str:
    if len(posts) > 1:
        return f"Publish {len(posts)} posts"
    return f"{'Withdraw' if posts[0].is_withdrawn else 'Publish'} {posts[0].slug}"


def _commit(checkout: _Checkout, posts: Sequence[Publication], site: Site, subject: str) -> None:
    files = [(file, post) for post in posts for file in (site.post_file(post.slug), site.record_file(post.slug))]
    written = [site.relative(file) for file, post in files if is_marked(file, post)]
    written += [site.relative(site.index_file)] if site.index_file.exists() else []
    removed = [site.relative(file) for file, post in files if post.is_withdrawn and not file.exists()]
    if written:
        checkout.git("add", *_PATHS_FROM_STDIN, paths=written)
    if removed:
        checkout.git("rm", "--quiet", "--cached", "--ignore-unmatch", *_PATHS_FROM_STDIN, paths=removed)
    staged = checkout.git("diff", "--cached", "--name-only", "--no-renames", "--relative", "-z").split("\0")
    if changed := sorted({*written, *removed}.intersection(staged)):
        checkout.git("commit", "--quiet", "--only", "-m", subject, *_PATHS_FROM_STDIN, paths=changed)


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
    merge = scratch.attempt("merge", "--ff", "-X", "no-renames", "-m", "Merge changes to the site", theirs)
    if merge.status:
        conflicts = list(filter(None, scratch.git("diff", "--name-only", "--diff-filter=U", "-z").split("\0")))
        if not conflicts or not all(_settle(scratch, path, index_path, site) for path in conflicts):
            raise DeployError(
                f"The remote cannot be merged. Run git pull in {site.root}, then try again.\n{merge.complaint}"
            )
        scratch.git("commit", "--quiet", "--all", "--no-edit")
    return scratch.git("rev-parse", "HEAD")


def _settle(scratch: _Checkout, path: str, index_path: str, site: Site) -> bool:
    """Mend a conflict in the index, or between two states of one post."""
    base, ours, theirs = (scratch.attempt("show", f":{stage}:{path}").output for stage in (1, 2, 3))
    if path == index_path:
        sides = (index.decode(side.encode() or b"[]", site.index_file) for side in (base, ours, theirs))
        (scratch.folder / path).write_bytes(index.encode(_merge_entries(*sides)))
        return True
    marks = {mark_in(side) for side in (ours, theirs) if side}
    if len(marks) != 1 or "" in marks:
        return False
    if ours:
        (scratch.folder / path).write_bytes(ours.encode())
    else:
        (scratch.folder / path).unlink()
    return True


def _merge_entries(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    """Both sides add posts at the top, so their lines conflict where their entries do not."""
    was, here, there = (
        {index.slug_of(entry) or json.dumps(entry): entry for entry in side} for side in (base, ours, theirs)
    )
    changed = {name: entry for name, entry in here.items() if was.get(name) != entry}
    added = [entry for name, entry in changed.items() if name not in there]
    return added + [changed.get(name, entry) for name, entry in there.items() if name in here or name not in was]
