"""What the console costs. It needs chromium on PATH.

First a study of 3,200 trials is opened. Then the full rig of live.py runs in turn with no console
and with the Live page open in Chromium on this machine. Frame rates need an idle machine. CPU
time does not. The console's is spent by the second and not by the frame, so its part of one core
is about what a loop that filled that core would lose.
"""

import os
import shutil
import subprocess
import sys
import time
import urllib.request
from statistics import median

from playwright.sync_api import sync_playwright

import nodalong
from benchmarks.speed.bench import Bench
from benchmarks.speed.live import WARM_UP_S, Film, render
from benchmarks.speed.study import template
from nodalong.console.session import Session
from nodalong.core.clock import RealTimeClock
from nodalong.core.percepts import Observation
from nodalong.core.rig import Rig
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.pipeline import Perception
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.sim.pepper.robot import SimulatedPepper

PEOPLE, ROUNDS, SECONDS = 160, 3, 6


def large_study(folder):
    """One visit of 20 trials is simulated, and the others are links to its files."""
    template(folder, PEOPLE, 20)
    for number in range(PEOPLE):
        answers = {"sex": ("female", "male")[number % 2], "eysenck": (2, 10)[number // 2 % 2]}
        nodalong.enroll(folder, answers, consent=True)
    with nodalong.open_visit(folder, "P01") as visit:
        nodalong.run_visit(visit)
    for home in (folder / "participants").iterdir():
        if home.name != "P01":
            shutil.copytree(visit.folder, home / visit.folder.name, copy_function=os.link)
    return nodalong.study_status(folder).trials


def opening(folder):
    """Wall seconds from the command to its first page, then for the review, and all CPU seconds."""
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    command = [sys.executable, "-m", "nodalong", "console", folder, "--no-open"]
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        url = process.stdout.readline().decode().strip()
        fetch(url).read()
        opened = time.monotonic()
        fetch(url.replace("/?", "/review?")).read()
        reviewed = time.monotonic()
    finally:
        process.terminate()
    usage = os.wait4(process.pid, 0)[2]
    return opened - began, reviewed - opened, usage.ru_utime + usage.ru_stime


def trial(films, seconds, recording, desk=None):
    """Camera frames perceived a second, and this process's CPU milliseconds for each."""
    sensors = [Film(name, frames) for name, frames in films.items()]
    rig = Rig(RealTimeClock(), sensors, SimulatedPepper())
    setup = Setup(rig, Perception(EmotionEstimator(), ["camera"]), False, False)
    plan, stamps = Plan(nodalong.Dialog(steps=[{"wait": seconds + WARM_UP_S}])), []

    def count(tick, item):
        if isinstance(item, Observation) and item.sensor == "camera" and item.time > WARM_UP_S:
            stamps.append((time.monotonic(), time.process_time()))

    def work(session):
        watchers = [count, session.watcher(lambda: setup)] if desk else [count]
        return recording, run_trial(setup, plan, recording, watchers).name

    session = Session("benchmark", plan)
    if desk:
        desk._session = session
    session.begin(work)
    session.wait()
    wall, cpu = (last - first for first, last in zip(stamps[0], stamps[-1], strict=True))
    return (len(stamps) - 1) / wall, 1000 * cpu / (len(stamps) - 1)


def watched(films, seconds, recording, browser):
    with nodalong.serve_console(recording.parent) as serving, browser.new_page() as page:
        page.goto(serving.url)
        measured = trial(films, seconds, recording, serving.desk)
        assert page.evaluate("views.filter((view) => view.picture).length") == 3
    return measured


def measure(bench: Bench) -> None:
    trials = large_study(study := bench.fresh())
    first, review, cpu = map(median, zip(*(opening(study) for _ in range(ROUNDS)), strict=True))
    bench.detail(
        f"Console, on a study of {trials:,} trials",
        f"{first:.1f} s from the command to its page, {review:.2f} s more for the review, "
        f"{cpu:.1f} s of CPU",
    )
    films, runs = render(bench.seed), {"no console": [], "the console open": []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            runs["no console"].append(trial(films, SECONDS, bench.fresh(".mcap")))
            runs["the console open"].append(watched(films, SECONDS, bench.fresh(".mcap"), browser))
    for name, rows in runs.items():
        rate, cost = map(median, zip(*rows, strict=True))
        measured = f"{rate:.1f} frames/s, {rate * cost / 1000:.0%} of a core"
        bench.detail(f"Live loop, with {name}", measured)
