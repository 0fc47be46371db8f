"""Time every feature, beside its peers, and hold the results to the targets. It needs POSIX."""

import argparse
import logging
import os
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.speed.bench import Bench

USUAL = ("start", "video", "folder", "files", "voice", "renderer", "walk_up")
USUAL += ("scenarios", "recordings", "learning", "coding", "statistics", "study", "live", "bridge")
SLOW = ("console", "hour")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    listing = f"{', '.join(USUAL)}; and only if named, {' and '.join(SLOW)}"
    parser.add_argument("parts", nargs="*", default=USUAL, metavar="PART", help=listing)
    parser.add_argument("--video", type=Path, help="one face, in place of a simulated person's")
    parser.add_argument("--seed", type=int, default=1000, help="draws the simulated inputs")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*USUAL, *SLOW}:
        parser.error(f"no part is called {min(unknown)}. They are {listing}")
    logging.disable()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.seed, options.video)
        for part in options.parts:
            import_module(f"benchmarks.speed.{part}").measure(bench)
    print(bench.tables())
    minutes, load = (time.monotonic() - began) / 60, os.getloadavg()[1]
    print(f"\n{minutes:.1f} minutes on {os.cpu_count()} cores. The load was {load:.1f}.")


if __name__ == "__main__":
    main()
