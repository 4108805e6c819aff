"""The format's tools, as Pensieve's own."""

from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Entry
from pipeline.flows.validation import TOOLS

OURS = {
    "WebSearch": ("web_search", "fetch_url"),  # A search gives only titles and addresses.
    "WebFetch": ("fetch_url",),
    "Read": ("read_file",),
    "Grep": ("search_files", "search_sources"),
    "Glob": ("list_files",),
    "Write": (),  # An agent's reply is saved under its `writes`.
    "Edit": (),
}
_BY_NAME = {name.lower(): tools for name, tools in OURS.items()} | {tool: (tool,) for tool in TOOLS}


def tools_of(agent: Entry, forbidden: set[str], report: Report) -> tuple[str, ...]:
    """With no list, an agent has them all."""
    if "tools" in agent and "disallowed-tools" in agent:
        report.refuse(agent["disallowed-tools"].line, "An agent has 'tools' or 'disallowed-tools'. Keep one.")
    wanted = set() if "tools" in agent else set(TOOLS)
    for name in agent["tools"].values:
        if name.lower() not in _BY_NAME:
            mend = f"No shell, script or MCP server is run. Choose from: {', '.join(OURS)}."
            report.refuse(agent["tools"].line, f"Pensieve has no tool '{name}'. {mend}")
        wanted.update(_BY_NAME.get(name.lower(), ()))
    wanted -= forbidden | withheld(agent["disallowed-tools"], report)
    return tuple(tool for tool in TOOLS if tool in wanted)


def withheld(names: Entry, report: Report) -> set[str]:
    """What a list of denied tools takes away. A rule that is finer than a whole tool takes all of it."""
    taken: set[str] = set()
    for written in names.values:
        name, pattern, _ = written.lower().partition("(")
        tools = ("web_search",) if name == "websearch" else _BY_NAME.get(name, ())
        if tools and (pattern or names.key == "ask"):
            report.notice(names.line, f"'{written}' is withheld altogether: a tool is either allowed or not.")
        taken.update(tools)
    return taken
