"""The manual says what the code does."""

import json
import re
from pathlib import Path

import pytest
import typer.main

from pensieve.cli.commands import app
from pensieve.environment import Environment
from pensieve.shapes import RunOut
from pipeline.flows.catalog import builtin_flow, builtin_paths, load_flow
from pipeline.flows.configuration import Config, parse_config
from pipeline.flows.overrides import flatten
from pipeline.flows.program import parse_program
from pipeline.flows.routing import Halt

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "\n".join(PAGES.values())
FLOWS = [builtin_flow(name) for name in builtin_paths()]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)[1]


def commands(group=None, prefix="pensieve"):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        nested = hasattr(command, "commands")
        yield from commands(command, f"{prefix} {name}") if nested else [(f"{prefix} {name}", command)]


def options(command):
    return {name for parameter in command.params for name in parameter.opts if name.startswith("--")}


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_every_command_and_option_is_described(name, command):
    group, last = name.split()[1], name.split()[-1]
    assert name in PAGES["commands.md"] or (
        group == "memory" and last in PAGES["memory.md"].partition("## Commands")[2]
    )
    assert all(option in MANUAL for option in options(command))


def test_every_command_that_is_shown_exists():
    known = dict(commands())
    for line in re.findall(r"(?:^ *|`)(pensieve [a-z][^`\n]*)", MANUAL, re.MULTILINE):
        name = next((name for name in known if f"{line} ".startswith(f"{name} ")), None)
        if not name and any(each.startswith(f"{line} ") for each in known):  # A group of commands.
            continue
        assert name, line
        assert set(re.findall(r"--[a-z-]+", line)) <= options(known[name]), line


def test_every_setting_is_described():
    names = [name.upper() for name in Environment.model_fields] + list(flatten(Config().model_dump()))
    names += [halt.value for halt in Halt] + [name for flow in FLOWS for name in (flow.name, *flow.presets)]

    assert [name for name in names if name not in MANUAL] == []


def test_every_link_between_pages_leads_somewhere():
    for page, anchor in re.findall(r"\]\((?:docs/)?([\w-]+\.md)(?:#([\w-]+))?\)", MANUAL):
        headings = [
            re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in re.findall(r"#+ (.*)", PAGES[page])
        ]
        assert not anchor or anchor in headings


def test_the_examples_are_accepted(tmp_path):
    schema = {"type": "object", "properties": {"score": {"type": "number"}}}
    files = {"write.md": "Write.", "review.md": "Review.", "review.schema.json": json.dumps(schema)}
    for name, text in (files | {"flow.yaml": example("writing-flows.md", "yaml")}).items():
        (tmp_path / name).write_text(text)

    assert load_flow(tmp_path / "flow.yaml").name == "explainer"
    assert parse_config(example("configuration.md", "yaml"), "config.yaml", FLOWS).presets
    assert parse_program(example("flows.md", "markdown"), "program.md", FLOWS).constraints
    assert RunOut.model_validate_json(example("commands.md", "json")).id == 7
