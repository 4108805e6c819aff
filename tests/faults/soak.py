"""Kills and freezes real processes over many runs, on SQLite and PostgreSQL at once.

TEST_POSTGRES_URL=postgres://... python -m tests.faults.soak [--kills 200] [--runs 500] [--lease 4] [--seed 0]

It strikes no more after `--minutes` (60), and reports what it did.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from pipeline.threads import side_by_side
from tests.faults.storm import BLOWS, is_prompt, is_sound, storm
from tests.support.shell import empty_postgres_database

WEIGHTS = (8, 8, 1, 2, 1, 1)


def soak(url, kills, runs, lease, seed, minutes):
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, storm(Path(folder), url=url, lease=lease, seed=seed) as trial:
        blows = [*BLOWS, *trial.dice.choices(BLOWS, WEIGHTS, k=kills)][:kills]
        for number, blow in enumerate(blows, 1):
            if time.monotonic() > began + 60 * minutes:
                break
            while trial.started + (blow == "foreground") < runs * number // kills:
                trial.start()
            trial.strike(blow)
            print("PostgreSQL" if url else "SQLite", number, *trial.waits[-1], file=sys.stderr)
        tally = trial.tally()
    return tally | {
        "sound": is_sound(tally, trial.started),
        "prompt": is_prompt(tally),
        "seconds": round(time.monotonic() - began),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"kills": 200, "runs": 500, "lease": 4, "seed": 0, "minutes": 60}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    if given.runs < 2 * given.kills:
        parser.error("Give at least two runs for each kill, so that every kill finds work under way.")
    with empty_postgres_database() as postgres:
        tallies = side_by_side(
            lambda url: soak(url, given.kills // 2, given.runs // 2, given.lease, given.seed, given.minutes),
            ["", postgres],
        )
    print(json.dumps(dict(zip(("sqlite", "postgresql"), tallies, strict=True))))
    sys.exit(0 if all(tally["sound"] and tally["prompt"] for tally in tallies) else 1)


if __name__ == "__main__":
    main()
