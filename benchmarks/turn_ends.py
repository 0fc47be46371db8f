"""How often a turn is cut into, by the turn-end rule and by a plain timer with the same mean delay.

    python -m benchmarks.turn_ends DATA

It reads ifadv-turns, whose dialogues have times and words but no gaze or lips. A turn is one
person's speech until the other says more than a backchannel. The delay is the wait at true ends.
The rule's ratios were chosen on every other dialogue, and the rest are kept for this measure.
"""

import csv
import re
import sys
from collections import defaultdict
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from nodalong.behaviors.turns.turn_end import PauseSigns, patience
from nodalong.perception.speech.live import PHRASE_GAP

PAUSE = 0.2  # What the voice detector takes for one.
USUAL = (0.5, 0.6, 0.8, 1.0, 1.2, 1.5, 2.0)


def dialogues(data):
    chunks = defaultdict(list)
    with (data / "ifadv-turns" / "labels.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["label"] == "speech":
                text = re.sub(r"\*\w", "", row["text"])  # The transcribers' marks.
                times = float(row["start_s"]), float(row["end_s"])
                chunks[row["track"]].append((*times, row["person"], text))
    return [sorted(chunks[name]) for name in sorted(chunks)]


def turns(chunks):
    """For each turn: what was known in each inner pause, with its length, and then at its end."""
    for _, group in groupby(chunks, lambda chunk: chunk[2]):
        own, pauses = list(group), []
        phrase = own[0][3]
        for (_, end, _, _), (start, _, _, text) in pairwise(own):
            if start - end > PAUSE:
                pauses.append((PauseSigns(phrase, len(pauses)), start - end))
            phrase = text if start - end > PHRASE_GAP else f"{phrase} {text}"
        yield pauses, PauseSigns(phrase, len(pauses))


def curve(all_turns):
    print("| `pause` | Mean delay | Turns cut into | By a timer | Fewer |\n|---|---|---|---|---|")
    longest = np.array([max((gap for _, gap in pauses), default=0) for pauses, _ in all_turns])
    for usual in USUAL:
        delay = np.mean([patience(end, usual, "nl") for _, end in all_turns])
        cut = np.mean(
            [any(gap > patience(s, usual, "nl") for s, gap in pauses) for pauses, _ in all_turns]
        )
        timer = np.mean(longest > delay)
        print(f"| {usual} s | {delay:.2f} s | {cut:.1%} | {timer:.1%} | {1 - cut / timer:.0%} |")


def main():
    found = dialogues(Path(sys.argv[1]))
    for name, part in (("Chosen on", found[::2]), ("Kept apart", found[1::2])):
        all_turns = [turn for dialogue in part for turn in turns(dialogue)]
        print(f"\n{name}: {len(part)} dialogues, {len(all_turns)} turns\n")
        curve(all_turns)
    pauses = [
        (signs, gap) for dialogue in found for own, _ in turns(dialogue) for signs, gap in own
    ]
    words = sum(len(chunk[3].split()) for dialogue in found for chunk in dialogue)
    print(f"\nOne pause within a turn for every {words / len(pauses):.0f} words")
    print(f"Their median length is {np.median([gap for _, gap in pauses]):.2f} s")


if __name__ == "__main__":
    main()
