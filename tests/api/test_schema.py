"""schemathesis against our own schema, on loopback. FUZZ_EXAMPLES=N makes it a long run with every phase."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import httpcore2
import pytest

from pensieve.api.catalog import CALLS
from pipeline.actions import tokens
from pipeline.errors import BadInput, InvalidTransition
from pipeline.library.given import read_addresses
from pipeline.models import Artifact, ClaimCheck, Review, Source
from pipeline.web import connections, fetcher
from tests.api.callers import Caller
from tests.support.people import person

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture
def workspace(newsroom, short_articles):
    """An admin's token, and something real for each id in a path."""
    person("admin")  # The last admin who can sign in, whom no call can demote.
    admin, run = Caller("admin"), newsroom.run()
    newsroom.configure("blog.public", "true")
    waiting = newsroom.run(brief="Battery fleets") if EXAMPLES else run
    made = {
        "topic_id": ("POST /topics", {"title": "Tides", "start": False}),
        "entry_id": ("POST /memory/entries", {"text": "Spell out numbers.", "kind": "preference"}),
        "note_id": ("POST /memory/notes", {"text": "Plain.", "kind": "voice"}),
        "webhook_id": ("POST /webhooks", {"name": "Chat", "url": f"{newsroom.web.url}/hook"}),
    }
    ids = {name: admin(line, body, gives=201)["id"] for name, (line, body) in made.items()}
    rows = {"artifact_id": Artifact, "claim_id": ClaimCheck, "review_id": Review, "source_id": Source}
    ids |= {name: model.objects.last().pk for name, model in rows.items()}
    return admin.secret, ids | {"run_id": waiting.pk, "project_id": run.project_id, "slug": run.publication.slug}


@pytest.fixture
def sealed(workspace, newsroom, monkeypatch):
    """No generated address is looked up or connected to. Webhooks and runs need a worker, and there is none."""
    stopped = []

    def refuse(*arguments, **_):
        stopped.append(arguments)
        raise connections.NoAnswer("this test has no network")

    monkeypatch.setattr(connections, "resolve", refuse)
    monkeypatch.setattr(fetcher, "resolve", refuse)
    monkeypatch.setattr(connections._Backend, "connect_tcp", refuse)
    monkeypatch.setattr(httpcore2.SyncBackend, "connect_tcp", refuse)
    with monkeypatch.context() as trial, pytest.raises(BadInput, match="no network"):
        trial.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("A name was looked up."))
        read_addresses([f"{newsroom.web.url}/report-0"])
    stopped.clear()

    def revoke_any_other(token_id, *, by, revoke=tokens.revoke_token, own=tokens.authenticate(workspace[0]).pk):  # noqa: B008
        if token_id == own:
            raise InvalidTransition("The test needs this token.")
        return revoke(token_id, by=by)

    monkeypatch.setattr(tokens, "revoke_token", revoke_any_other)
    monkeypatch.setattr("pensieve.api.limits.CHANGES.burst", 10**9)
    yield
    print("Lookups and connections stopped:", len(stopped))


@pytest.mark.parametrize("real_ids", [True, False] if EXAMPLES else [True])
def test_no_request_meets_a_fault_or_gets_a_reply_outside_the_schema(
    live_server, workspace, sealed, tmp_path, real_ids
):
    secret, ids = workspace
    fixed = "".join(f'"path.{name}" = "{value}"\n' for name, value in ids.items() if real_ids)
    fixed += '"body.flow" = "research-blog"\n"body.name" = "draft.md"\n' if real_ids else ""
    (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{fixed}")
    phases = "fuzzing" if not EXAMPLES else "examples,fuzzing" if real_ids else "coverage,fuzzing,stateful"
    options = {"checks": CHECKS, "phases": phases, "max-examples": EXAMPLES or 2, "seed": 1, "max-redirects": 0}
    options |= {"header": f"Authorization: Bearer {secret}", "suppress-health-check": "all", "request-timeout": 60}
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/v1/openapi.json"]

    done = subprocess.run(
        [*command, "--no-shrink", "--no-color", *(f"--{name}={value}" for name, value in options.items())],
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "*", "no_proxy": "*"},
        capture_output=True,
        text=True,
    )

    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert f"Tested: {len(CALLS)}" in done.stdout
