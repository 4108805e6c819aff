"""One article through the real `pensieve write`, against a model and a web as slow as the peers' were."""

import argparse
import json
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from tests.benchmarks.world import Clock, SlowModel, SlowWeb
from tests.benchmarks.writers import Writers
from tests.support.shell import Shell
from tests.support.staff import role_of

TOKENS = {
    "input_tokens": ("input_tokens", 2),
    "cache_write_tokens": ("cache_creation_input_tokens", 2.5),
    "cache_read_tokens": ("cache_read_input_tokens", 0.1),
    "output_tokens": ("output_tokens", 10),
}  # Each with its name in the API, and its dollars a million.
FAIR = {"words": 2000, "claims": 40, "sources_cited": 8, "revisions": 1}
# The peers' clocks start after their imports, so the command is started in the same way.
LAUNCHER = """#!{python}
import pathlib, time
from pensieve.workspace import open_workspace
open_workspace()
import pensieve.cli.foreground, pensieve.cli.given
from django.conf import settings
from pipeline.llm.client import ModelClient
ModelClient(settings.MODELS).warm_up()
pathlib.Path("imported").write_text(str(time.time()))
from pensieve.cli import main
main()
"""


def measure(*options, speedup=1, search="searxng", hard=False, seed=0, verbose=False):
    clock = Clock(speedup)
    with (
        tempfile.TemporaryDirectory() as folder,
        SlowWeb(clock) as web,
        SlowModel(Writers(web, hard, seed), clock) as model,
    ):
        shell = Shell(Path(folder), PENSIEVE_SEARCH=search, SEARXNG_URL=web.url)
        shell.use_claude(model)
        shell("runs")
        shell.command = Path(folder) / "launcher"
        shell.command.write_text(LAUNCHER.format(python=sys.executable))
        shell.command.chmod(0o700)
        launched = time.time()
        run = shell.json("write", "Grid-scale battery storage", *options)
        start = float((shell.folder / "imported").read_text())
        index = shell.home / "site/content/blog/en/posts.json"
        end = index.stat().st_mtime if run["publication"] else time.time()
        size = sum(file.stat().st_size for file in shell.home.glob("pensieve.sqlite3*"))
    if verbose:
        describe(model.calls, start, clock)
    own = end - start - clock.waited(end)
    tokens = {name: sum(call[key] for call in model.calls) for name, (key, _) in TOKENS.items()}
    last = {stage["step"]: stage["metrics"] for stage in run["stages"]}
    text = run["deliverable"]["text"]
    return {
        "wall_s": round(own + clock.waited(end) * speedup, 1),
        "own_s": round(own, 2),
        "start_up_s": round(start - launched, 2),
        **tokens,
        "cost_at_one_price_usd": round(sum(tokens[name] * price for name, (_, price) in TOKENS.items()) / 1e6, 3),
        "cost_with_default_tiers_usd": run["usage"]["cost_usd"],
        "calls": len(model.calls),
        "words": next(
            (each["words"] for each in reversed(last.values()) if "words" in each and each["words"] > 1000), None
        ),
        "claims": next((each["claims"] for each in last.values() if "claims" in each), None),
        "sources_cited": len(
            {word for word in text.replace("]", "[").split("[") if word[:1] == "S" and word[1:].isdigit()}
        ),
        "revisions": sum(stage["verdict"] == "REVISE" for stage in run["stages"]),
        "database_mb": round(size / 1e6, 1),
    }


def describe(calls, start, clock):
    """A task's hand-off is from the last reply or page before it to its first request."""
    heads = f"{'task':<20}{'calls':>6}{'from s':>8}{'longest s':>10}{'hand-off ms':>13}"
    print(heads + "".join(f"{name[:-7]:>12}" for name in TOKENS))
    for role, group in groupby(calls, lambda call: role_of(call["asked"])):
        each = list(group)
        asked, longest = min(call["start"] for call in each), max(call["seconds"] for call in each)
        ready = max((end for begun, end in clock.waits if begun < asked), default=start)
        times = f"{(asked - start) * clock.speedup:>8.1f}{longest:>10.1f}{1000 * (asked - ready):>13.0f}"
        counts = "".join(f"{sum(call[key] for call in each):>12,}" for key, _ in TOKENS.values())
        print(f"{role:<20}{len(each):>6}{times}{counts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to pensieve write.")
    parser.add_argument("--speedup", type=float, default=1, help="divide the waiting by this, and scale it back")
    parser.add_argument("--search", choices=["searxng", "anthropic"], default="searxng")
    parser.add_argument("--hard", action="store_true", help="free paraphrase, and a fault in the article as a whole")
    parser.add_argument(
        "--seed", type=int, default=0, help="decides which pages are found and which paragraphs faulted"
    )
    known, others = parser.parse_known_args()
    result = measure(*others, **vars(known), verbose=True)
    print(json.dumps(result))
    if "--flow" not in others and (short := [name for name, least in FAIR.items() if (result[name] or 0) < least]):
        sys.exit(f"Not comparable with the peers' article: too few {', '.join(short)}.")


if __name__ == "__main__":
    main()
