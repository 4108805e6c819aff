"""A model and a web that take as long as those on which the peers were measured."""

import json
import random
import time
from html import escape

from tests.llm import api_rules as rules
from tests.support.loopback import Response
from tests.support.model_server import Asked, ModelServer, Say, _event, _message, _message_events
from tests.support.web_server import WebServer

FIRST_TOKEN_SECONDS, READ_PER_SECOND, WRITTEN_PER_SECOND = 0.6, 20_000, 70
SEARCH_SECONDS, PAGE_SECONDS = 0.8, 1.0
CHARACTERS_PER_TOKEN = 4
PAGES = 40


def choices(text):
    return text.split("|")


SUBJECTS = choices("costs|fire safety|market rules|cell chemistry|grid connections|mineral supply|reuse|planning")
BODIES = [
    "A transmission company",
    "The statistics office",
    "An audit of operators",
    "A consultancy",
    "The exchange",
    "A ministry",
]
MEASURES = choices(
    "the price of installed storage|discharge at the evening peak|the queue for connections|"
    "income from reserve markets|capacity lost to ageing|curtailed wind output|the average duration of new plants|"
    "spending on insurance"
)
PLACES = choices("Ireland|Ontario|Victoria|northern Italy|Arizona|Hokkaido|Portugal|the Baltic states")
CAUSES = choices(
    "once older coal units had closed|when the balancing market was opened|as cheaper cells reached the ports|"
    "despite a shortage of transformers|after two unusually still winters|because lenders grew more confident"
)
OPENINGS = choices(
    "Anyone who follows {}|A planner who ignores {}|An investor who studies {}|A regulator who worries about {}|"
    "A reader new to {}|An engineer responsible for {}"
)
VERBS = choices("will soon suspect|should keep in mind|may reasonably doubt|has cause to ask whether|tends to forget")
VIEWS = choices(
    "early projects are a poor guide to those that follow|timing counts for more than sheer size|"
    "each new plant spoils the market for the next|local rules can outweigh the price of hardware|"
    "small isolated networks behave quite differently|the loudest forecasts come from those with most to sell"
)


def fact(rng):
    change = f"{rng.choice(['climbed', 'dropped'])} {rng.randint(3, 88)} percent"
    setting = f"in {rng.choice(PLACES)} during {rng.randint(2014, 2025)}, {rng.choice(CAUSES)}"
    return f"{rng.choice(BODIES)} reported that {rng.choice(MEASURES)} {change} {setting}."


def remark(rng):
    return f"{rng.choice(OPENINGS).format(rng.choice(SUBJECTS))} {rng.choice(VERBS)} {rng.choice(VIEWS)}."


def page(number):
    """1,500 to 3,000 words, three sentences in five with a figure, in as much menu and script as a real page has."""
    rng = random.Random(number)
    wanted, blocks = rng.randint(1500, 2900), []
    while sum(len(block.split()) for block in blocks) < wanted:
        heading = f"<h2>On {rng.choice(SUBJECTS)}</h2>" if len(blocks) % 5 == 0 else ""
        sentences = [fact(rng) if rng.random() < 0.6 else remark(rng) for _ in range(rng.randint(3, 5))]
        blocks.append(f"{heading}<p>{escape(' '.join(sentences))}</p>")
    title = f"Grid batteries and {SUBJECTS[number % len(SUBJECTS)]}, report {'ABCDE'[number // len(SUBJECTS) % 5]}"
    menu = "".join(
        f'<li><a href="/reports/{other}">Another report on grid batteries</a></li>' for other in range(PAGES)
    )
    style, script = ".tile{padding:0 1em;color:#222;float:left}" * 400, "track(window.slot,document.title);" * 900
    padding = f"<style>{style}</style><script>{script}</script>"
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{padding}</head><body>'
        f"<nav><ul>{menu}</ul></nav><main><article><h1>{title}</h1>{''.join(blocks)}</article></main>"
        f"<footer><ul>{menu}</ul></footer></body></html>"
    )


class Clock:
    """Does the waiting, and notes each wait, so that what is left of the wall time is the product's own."""

    def __init__(self, speedup=1):
        self.speedup, self.waits = speedup, []

    def wait(self, start, seconds):
        end = start + seconds / self.speedup
        time.sleep(max(0, end - time.time()))
        self.waits.append((start, end))

    def waited(self, until):
        total = covered = 0
        for start, end in sorted(self.waits):
            total += max(0, min(end, until) - max(start, covered))
            covered = max(covered, end)
        return total


class SlowWeb(WebServer):
    def __init__(self, clock):
        super().__init__({f"/reports/{number}": page(number) for number in range(PAGES)}, self.found)
        self.clock = clock

    def found(self, query):
        rng = random.Random(query)
        return rng.sample(list(self.pages), rng.randint(5, 8))

    def respond(self, request):
        start, response = time.time(), super().respond(request)
        if response.status == 200:
            self.clock.wait(start, SEARCH_SECONDS if request.path == "/search" else PAGE_SECONDS)
        return response


class SlowModel(ModelServer):
    """Cached tokens are read no faster than others, and are there only once the reply that wrote them has begun."""

    def __init__(self, answer, clock, seconds_a_call=None):
        super().__init__(answer)
        self.clock, self.seconds_a_call, self.calls = clock, seconds_a_call, []

    def _messages(self, request, body):
        start = time.time()
        rules.check_request(body, thinking_replies=self._thought, paused_replies=self._paused)
        usage, entries = rules.cache_use(body, self._cached)
        say, asked = self._ask(body), Asked(body)
        # Tokens are counted as they were for the peers: from the text, without the JSON around it.
        text = json.dumps([body.get("tools"), asked.schema]) + asked.system + "".join(map(_plain, body["messages"]))
        scale = len(text) / CHARACTERS_PER_TOKEN / sum(usage.values())
        usage = {key: round(count * scale) for key, count in usage.items()}
        usage["input_tokens"] += getattr(say, "tokens_of_results", 0)
        message = _message(body, say, usage)
        written = say.text + (json.dumps(say.tool_calls) if say.tool_calls else "") + (asked.search_query or "")
        message["usage"]["output_tokens"] = tokens = max(1, len(written) // CHARACTERS_PER_TOKEN)
        first = FIRST_TOKEN_SECONDS + sum(usage.values()) / READ_PER_SECOND
        total = first + tokens / WRITTEN_PER_SECOND + (FIRST_TOKEN_SECONDS + SEARCH_SECONDS) * bool(asked.search_query)
        total = self.seconds_a_call or total
        self.calls.append({"asked": asked, "start": start, "seconds": total, **message["usage"]})
        self._thought.add(rules.signature(body))
        self.clock.wait(start, min(first, total))
        self._cached |= entries
        if body.get("stream"):
            return Response(
                self._paced(message, start, min(first, total), total), headers={"content-type": "text/event-stream"}
            )
        self.clock.wait(start, total)
        return Response(message)

    def _paced(self, message, start, first, total):
        events = _message_events(message)
        deltas = sum(event["type"] == "content_block_delta" for event in events)
        sent = 0
        for event in events:
            if event["type"] == "content_block_delta":
                self.clock.wait(start, first + (total - first) * sent / max(deltas - 1, 1))
                sent += 1
            yield _event(event)


def _plain(part):
    if isinstance(part, list):
        return "".join(map(_plain, part))
    if isinstance(part, dict):
        return (
            part.get("text", "")
            + _plain(part.get("content", ""))
            + (json.dumps(part["input"]) if "input" in part else "")
        )
    return part


class Found(Say):
    tokens_of_results = 5000
