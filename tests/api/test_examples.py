"""The manual's examples work, and the calls and tools that it names exist."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from pensieve.api.catalog import CALLS
from pensieve.mcp_server import TOOLS
from pipeline.models import Artifact, Run
from tests.support.needs import missing

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "api.md").read_text()


def test_the_examples_run_in_order(live_server, newsroom, editor, tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        missing("Needs curl and jq.")
    script = 'set -eo pipefail\njq() { command jq -c "$@"; }\n' + "".join(re.findall(r"```bash\n(.*?)```", PAGE, re.S))
    variables = os.environ | {"TOKEN": editor.secret, "API": f"{live_server.url}/api/v1", "no_proxy": "*"}

    with subprocess.Popen(["bash", "-c", script], cwd=tmp_path, env=variables, stdout=subprocess.PIPE) as shell:
        while shell.poll() is None:
            for run in Run.objects.filter(status="ready"):
                newsroom.drive(run)
            with suppress(subprocess.TimeoutExpired):
                shell.wait(0.1)
        printed = shell.stdout.read().decode()

    assert shell.returncode == 0, printed
    waiting, version, post, completed, events, topic, check = map(json.loads, printed.splitlines())
    assert waiting["status"] == "needs_editor"
    assert version == Artifact.objects.get(name="draft.md", author__username="editor").version
    assert "I think that this matters." in Path(post["path"]).read_text()
    assert completed["count"] == 1
    assert "published" in events["kinds"]
    assert topic == {"title": "The pilot plant", "run_id": None}
    assert check == {"passed": False, "verdicts": ["uncited"]}
    assert editor("POST /runs", {}, gives=422) == json.loads(re.search(r"```json\n(.*?)```", PAGE, re.S)[1])


def test_no_two_shapes_share_a_name_in_the_schema():
    def models(kind):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return {kind}.union(*(models(field.annotation) for field in kind.model_fields.values()))
        return set().union(*map(models, get_args(kind)))

    used = set().union(*(models(kind) for call in CALLS.values() for kind in call.function.__annotations__.values()))
    assert len(used) > 50
    assert [name for name, count in Counter(model.__name__ for model in used).items() if count > 1] == []


def test_what_the_manual_names_exists():
    named = set(re.findall(r"`((?:GET|POST|PUT) /[^`]+)`", PAGE))
    assert named <= {f"{call.method} {call.path}" for call in CALLS.values()}
    assert set(re.findall(r"`([a-z]+_[a-z_]+)`", (DOCS / "mcp.md").read_text())) == {*TOOLS.split(), "wait_for_run"}
