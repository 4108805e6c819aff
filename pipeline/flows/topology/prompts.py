"""An agent's prompt: its author's words exactly as written, then what it needs to know of Pensieve."""

import re

from pipeline.errors import BadInput
from pipeline.flows.files import FlowFiles
from pipeline.flows.topology.report import Report
from pipeline.flows.topology.tree import Entry
from pipeline.wording import suggestion

GUIDES = ("citing", "prose")
CITING = (
    "## Sources\n\nEach source has an id, such as S3. Cite a source by its id at the end of the sentence that relies "
    "on it, as in `Output fell by 14% [S3].` Keep the citations of earlier work with the facts that they support. "
    "Never make up an id, and write no URL or list of references: code adds those."
)


def prompt_of(agent: Entry, topology: Entry, files: FlowFiles, report: Report, *, is_audited: bool) -> str:
    """As a Jinja template, which is what a flow's prompts are."""
    role = topology["roles"][agent["role"].text.lower() or agent.text.lower()].text
    own = _own_words(agent["prompt"], files, report) or agent["description"].text
    if not own and not role and not agent["prompt"].values:
        report.refuse(agent.line, f"Agent '{agent.text}' has no instructions. Add 'prompt {{ ... }}'.")
    if "${" in own:
        report.notice(agent["prompt"].line, "'${...}' stays as written: a flow never reads the environment.")
    arguments = {name for each in topology["triggers"].entries for name in re.findall(r"<(\w+)>", each["pattern"].text)}
    parts = [
        f"Your role: {role}" if role else "",
        own,
        *(f"{{{name}}} is given in the brief." for name in sorted(arguments) if f"{{{name}}}" in own),
    ]
    guides = _guides(agent["extensions"]["pensieve"]["guides"], report) | ({"citing"} if is_audited else set())
    for guide in guides:
        files.add_prompt(f"{guide}.md", variables=())
    included = [f'{{% include "{guide}.md" %}}' for guide in GUIDES if guide in guides]
    return "\n\n".join([*map(_literal, filter(None, parts)), *included, *([] if "citing" in guides else [CITING])])


def _own_words(prompt: Entry, files: FlowFiles, report: Report) -> str:
    """A block, a sentence in quotes, or the name of a file beside the flow."""
    if prompt.body is not None or not re.fullmatch(r"\S+|.*\.(md|txt)", prompt.text):
        return prompt.body or prompt.text
    try:
        return files.read(prompt.text.removeprefix("./")).strip()
    except BadInput as error:
        report.refuse(prompt.line, f"{error} The text may also go in 'prompt {{ ... }}'.")
        return ""


def _guides(named: Entry, report: Report) -> set[str]:
    for name in set(named.values) - set(GUIDES):
        report.refuse(named.line, f"There is no guide '{name}'. {suggestion(name, GUIDES)}")
    return set(named.values) & set(GUIDES)


def _literal(text: str) -> str:
    return re.sub(r"\{(?=[{%#])", '{{ "{" }}', text)
