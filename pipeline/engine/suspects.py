"""A run that kills its worker takes its neighbours with it, and nothing tells which of them it was.

So runs that keep losing their driver go on in ever smaller groups. A saved result clears a run, and only one that
has lost its driver twice while it was the only suspect there is set aside.
"""

from collections.abc import Collection, Sequence

SUSPECT_AT = 3  # Drivers lost in a row.
SET_ASIDE_AT = 7

_GROUP_SIZES = {3: 16, 4: 4}


def admitted(waiting: Sequence[tuple[int, int]], held: Collection[int]) -> list[int]:
    """Which runs a driver may take. It is given (run, crashes), fewest first, and the crashes of its own suspects."""
    group, chosen = list(held), []
    for run_id, crashes in waiting:
        if SUSPECT_AT <= crashes < SET_ASIDE_AT:
            if len(group) >= _GROUP_SIZES.get(max([crashes, *group]), 1):
                continue
            group.append(crashes)
        chosen.append(run_id)
    return chosen
