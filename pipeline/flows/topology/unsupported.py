"""The parts of the format that Pensieve does not run: why each is ignored, or how to do without it."""


def _all(keys: str, words: str) -> dict[str, str]:
    return dict.fromkeys(keys.split(), words)


TIMEOUT = {"timeout": "a run is bounded by its budget, turns and loop limits, and not by time"}
HOOKS = {"hooks": "hooks will not run, since Pensieve runs no script"}
NO_USE = "Pensieve has nothing that it could apply to"
ONE_FILE = "A flow is one topology in one file. Copy in what it needs."
NO_MCP = "Agents have only Pensieve's own tools. Remove it."

IGNORED_SECTIONS = (
    HOOKS
    | _all("providers", "the workspace's settings choose the models, and no key or address is read from a flow")
    | _all("env environments", "a flow never reads the environment")
    | _all("memory context", "agents use the workspace's memory and the project's artifacts")
    | _all("observability checkpoint", "Pensieve saves and logs every stage itself")
    | _all("schedule", "a flow's file cannot schedule runs")
    | _all("tools mcp-servers skill", "no script or server is ever started")
    | _all("interfaces interface artifacts depth params schemas", NO_USE)
)
REFUSED_SECTIONS = {
    "group": "Agents do not chat. Put them in sequence, or side by side with 'a -> [b, c]'.",
    "batch": "Start one run for each item.",
} | _all("import include use library fragment", ONE_FILE)

IGNORED_IN_AGENT = (
    TIMEOUT
    | HOOKS
    | _all("temperature top-p top-k seed stop max-tokens", "Pensieve sets sampling and the room for a reply itself")
    | _all("thinking thinking-budget", "set 'effort' under extensions { pensieve { } }")
    | _all("permissions sandbox isolation", "agents reach only the project's files and the public web")
    | _all("fallback-chain circuit-breaker rate-limit", "Pensieve paces and retries model calls itself")
    | _all("input-schema output-schema output-format", "an agent gives its text and its 'outputs'")
    | _all("memory", "set 'memory' under extensions { pensieve { } }")
    | _all("skills background compensates log-level", NO_USE)
)
REFUSED_IN_AGENT = {
    "scale": "Declare each agent, and fan out with 'a -> [b, c]'.",
    "variants": "Keep one variant as the agent itself.",
    "mcp-servers": NO_MCP,
}
IGNORED_IN_RETRY = _all(
    "backoff interval max-interval jitter non-retryable", "Pensieve decides how long to wait, and for which errors"
)
IGNORED_IN_HUMAN = _all("timeout on-timeout", "the run waits for an editor for as long as it takes")
IGNORED_IN_META = TIMEOUT | {"error-handler": "a step that fails stops the run, which an editor can resume"}
IGNORED_IN_ORCHESTRATOR = _all("generates delegation", "the orchestrator makes no model call and writes no file")
IGNORED_IN_ACTION = TIMEOUT | _all("source on-fail", "an action only passes the work on")
IGNORED_IN_METERING = _all("output format pricing", "the lab log holds each stage's tokens and cost, and exports CSV")
IGNORED_IN_SETTINGS = {key: IGNORED_IN_AGENT[key] for key in ("sandbox", "fallback-chain")}

REFUSED_ON_EDGE = {
    "per": "Count the loop as a whole, with 'max' alone.",
    "weight": "Choose the way with 'when'.",
    "wait": "Remove it, or put a human step here.",
    "reflection": "Write the loop with 'when' and 'max'.",
} | _all("race tolerance join", "A join always waits for every branch that can still run. Remove it.")
