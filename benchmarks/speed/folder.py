"""`analyze` on a folder of videos, on one core and on two. It needs Linux and a quiet machine."""

import os
import shutil
import subprocess
import sys
import time

from benchmarks.speed.bench import Bench
from benchmarks.speed.video import clip, repeated

VIDEOS, TIMES = 4, 3  # Each video is the short clip, so many times over.


def wall_and_cpu(cores: set[int], *arguments: object) -> tuple[float, float]:
    """In seconds. The CPU time includes the workers'."""
    began, before = time.monotonic(), os.times()
    subprocess.run(
        [sys.executable, "-m", "nodalong", *map(str, arguments)],
        check=True,
        capture_output=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    after = os.times()
    return time.monotonic() - began, sum(after[2:4]) - sum(before[2:4])


def measure(bench: Bench) -> None:
    video, frames = clip(bench)
    (folder := bench.fresh()).mkdir()
    longer = repeated(video, TIMES, folder / "0.mp4")
    for number in range(1, VIDEOS):
        shutil.copy(longer, folder / f"{number}.mp4")
    first, second = sorted(os.sched_getaffinity(0))[:2]
    (one, one_cpu), (two, two_cpu) = (
        wall_and_cpu(cores, "analyze", folder, "--out", bench.fresh())
        for cores in ({first}, {first, second})
    )
    work = f"`analyze` on {VIDEOS} videos of {TIMES * frames} frames, two cores against one"
    bench.target(work, "≥ 1.8× faster", f"{one / two:.2f}×", one / two >= 1.8)
    bench.detail(work, f"{two:.1f} s and {one:.1f} s; CPU {two_cpu:.1f} s and {one_cpu:.1f} s")
