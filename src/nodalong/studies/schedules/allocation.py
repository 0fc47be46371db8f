"""Assigning the rows of each stratum to groups, in permuted blocks.

Draws are hashes of the seed, so that a study's assignment can be worked out again by any version,
and need not be stored where an operator could read it.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import partial


def stratum_sizes(participants: int, strata: int) -> list[int]:
    each, extra = divmod(participants, strata)
    return [each + (index < extra) for index in range(strata)]


def allocate(
    groups: Sequence[str], strata: Sequence[str], sizes: Sequence[int], seed: int, salt: str = ""
) -> dict[str, list[str]]:
    """The group of each row, by stratum.

    A block holds every group once or twice, so that the last of a block cannot be guessed. `sizes`
    are the study's numbers of participants, as it grew: earlier rows keep their groups. Another
    `salt` gives another order of the same groups.
    """
    rows: dict[str, list[str]] = {stratum: [] for stratum in strata}
    counts: list[int] = []
    for size in sizes:
        counts, spare = stratum_sizes(size, len(strata)), Counter[str]()
        for (stratum, own), count in zip(rows.items(), counts, strict=True):
            while (room := count - len(own)) > 0:
                draw = partial(_draw, seed, stratum, len(own))
                if room < len(groups):  # The groups that other strata left short come first.
                    block = sorted(groups, key=lambda group: (spare[group], draw(group)))
                    spare.update(block[:room])
                else:
                    twice = room >= 2 * len(groups) and draw(salt, "twice")[0] % 2
                    seats = enumerate(list(groups) * (1 + twice))
                    block = [group for _, group in sorted((draw(salt, at), g) for at, g in seats)]
                own += block
    return {stratum: rows[stratum][:count] for stratum, count in zip(strata, counts, strict=True)}


def _draw(*names: object) -> bytes:
    return hashlib.sha256("\0".join(map(str, names)).encode(errors="replace")).digest()
