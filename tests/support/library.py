"""Made-up reports on battery storage, for the stand-in web to serve. No two sentences share a figure."""

import random

from tests.support.web_server import article_html

PLACES = ["Northgate", "Eastfield", "Southmoor", "Westbrook", "Highcliff", "Lowmarsh", "Redhaven", "Greyport"]
SUBJECTS = ["battery fleet", "storage park", "grid operator", "substation", "solar farm", "control room", "port depot"]
DEEDS = ["stored", "delivered", "shifted", "absorbed", "released", "reserved", "traded", "balanced"]
WHEN = ["during the evening peak", "over the winter season", "in the spring auction", "through the long heatwave"]
WHY = ["while gas plants stood idle", "as wholesale prices fell", "after the coastal line failed", "despite weak wind"]


def facts(number, count=40):
    draw = random.Random(number)
    place = PLACES[number % len(PLACES)]
    return [
        f"The {place} {draw.choice(SUBJECTS)} {draw.choice(DEEDS)} {3000 + number * 100 + line} megawatt hours of "
        f"battery storage {draw.choice(WHEN)} {draw.choice(WHY)}."
        for line in range(count)
    ]


def report_title(number):
    return f"{PLACES[number % len(PLACES)]} storage report"


def report_text(number, count=40):
    sentences = facts(number, count)
    return "\n\n".join(" ".join(sentences[start : start + 4]) for start in range(0, count, 4))


def report_page(number, count=40):
    return article_html(report_title(number), report_text(number, count).split("\n\n"))


def pages(count=4):
    return {f"/report-{number}": report_page(number) for number in range(count)}
