"""Small `.at` files, and the story of a run of the content pipeline."""

from collections import Counter
from pathlib import Path

from pipeline.flows.catalog import compile_files
from tests.support.newsroom import steps, verdicts_of
from tests.support.staff import edits

EXAMPLES = Path(__file__).parents[2] / "examples"
NOTES = "# Notes\n\nPlain words on the subject."
DRAFT = "# Why queues deliver twice\n\nAn answer can be lost.\n\nSo the sender tries again."
# What each verdict sets going, and how often it may.
ROUNDS = {"revise": (["writer", "reviewer"], 2), "reject": (["researcher", "writer", "reviewer"], 1)}


def topology(flow, rest="", **agents):
    """Line 3 is the flow, and each agent has a line after it. An agent's value is its fields."""
    blocks = "".join(f"agent {name} {{ {fields} prompt {{ Be {name}. }} }}\n" for name, fields in agents.items())
    return f"topology mine {{\norchestrator {{ handles: [intake, done] }}\nflow {{ {flow} }}\n{blocks}{rest}\n}}"


def compiled(*args, **agents):
    return compile_files({"flow.at": topology(*args, **agents)})


def verdict_sequences(so_far=()):
    """All that a reviewer can say before the run ends or stops."""
    for verdict in ("approve", *ROUNDS):
        goes_on = verdict in ROUNDS and so_far.count(verdict) < ROUNDS[verdict][1]
        yield from verdict_sequences((*so_far, verdict)) if goes_on else [(*so_far, verdict)]


def reviews(verdicts):
    return [{"text": f"Review {number}: ¶2 is vague.", "verdict": each} for number, each in enumerate(verdicts, 1)]


def write(asked):
    is_revising = "edits" in asked.schema["properties"]
    return (edits(("replace", 2, "A reply can be lost.")) if is_revising else {"text": DRAFT}) | {"confidence": "high"}


def check_every_sequence_of_verdicts(newsroom, flow):
    newsroom.model.usual["writer"] = write
    newsroom.configure("memory.enabled", "false")
    sequences = list(verdict_sequences())
    assert Counter(sequence[-1] for sequence in sequences) == {"approve": 9, "reject": 6, "revise": 4}
    for verdicts in sequences:
        newsroom.model.script("reviewer", reviews(verdicts))

        run = newsroom.run(flow, brief="Why queues deliver twice")

        is_approved = verdicts[-1] == "approve"
        again = [step for verdict in verdicts[:-1] for step in ROUNDS[verdict][0]]
        assert steps(run) == ["researcher", "writer", "reviewer", *again], verdicts
        assert (run.status, run.halt_reason) == (("completed", "") if is_approved else ("needs_editor", "loop_limit"))
        assert verdicts_of(run, "reviewer") == ["REVISE"] * len(verdicts[1:]) + ["PASS" if is_approved else "FAIL"]
        assert run.deliverable().name == "workspace/draft.md"
        assert run.deliverable().text.startswith("# Why queues deliver twice")
