from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.cli.progress import progress_bar

if TYPE_CHECKING:
    from nodalong.scenarios.sweep import SweepResult

app = typer.Typer()

_FAILURES_SHOWN = 2  # Of each scenario. The rest are listed by seed.


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path("my-dialog"),
    recording: Annotated[
        Path | None,
        typer.Option("--from", metavar="RECORDING", help="Make it a regression scenario."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Start a dialog with a scenario that tests it."""
    from nodalong.api.new import new

    files = new(folder, recording=recording)
    if json:
        print_json({"files": files})
    else:
        typer.echo("\n".join(map(str, files)))
    tell(f"Next: nodalong test {folder}")


@app.command("test")
def run_scenarios(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(help="Files, folders or bundled names. All bundled if none."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="COUNT", help="Runs of each: 5, or 1 with --seed.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The first seed.")] = None,
    fidelity: Annotated[str, typer.Option(help="percepts, or sensors to render.")] = "percepts",
    jobs: Annotated[int | None, typer.Option(help="Processes. Every core by default.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use Dask.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Record and report runs.")] = None,
    json: JsonFlag = False,
) -> None:
    """Test dialogs against simulated people."""
    from nodalong.api.scenarios import run_scenarios

    usual = 5 if seed is None else 1
    with progress_bar("Running") as progress:
        result = run_scenarios(
            scenarios or (),
            seeds=usual if seeds is None else seeds,
            first_seed=seed or 0,
            fidelity=fidelity,
            jobs=jobs,
            scheduler=scheduler,
            junit=junit,
            out=out,
            progress=progress,
        )
    if json:
        for line in _failures(result):
            tell(line)
        print_json(result)
    else:
        # As bytes, since a pipe on Windows cannot otherwise take every language.
        typer.echo("\n".join(_failures(result) + _summary(result)).encode())
    if out:
        tell(f"Recordings and reports are in {out}. Open {out / 'index.html'}")
    raise typer.Exit(int(not result.ok))


def _failures(result: "SweepResult") -> list[str]:
    lines = []
    for scenario in result.scenarios:
        if scenario.ok and scenario.failed:
            seeds = _listed([str(run.seed) for run in scenario.failed_runs])
            share = f"{100 * scenario.must_pass:g}%"
            lines.append(f"{scenario.name} met its share of {share}, and failed on {seeds}")
            lines.append(f"  see one with: {scenario.failed_runs[0].repeat}\n")
            continue
        for run in scenario.failed_runs[:_FAILURES_SHOWN]:
            lines.append(f"FAILED {scenario.name}, seed {run.seed}: {run}\n")
        if rest := [str(run.seed) for run in scenario.failed_runs[_FAILURES_SHOWN:]]:
            lines.append(f"{scenario.name} also failed on {_listed(rest)}\n")
    return lines


def _listed(seeds: list[str]) -> str:
    listed = ", ".join(seeds[:20]) + ("…" if seeds[20:] else "")
    return f"seeds {listed}" if seeds[1:] else f"seed {listed}"


def _summary(result: "SweepResult") -> list[str]:
    width = max(len("scenario"), *(len(scenario.name) for scenario in result.scenarios)) + 2
    lines = [f"{'scenario':<{width}}{'passed':>11}  rate  needs  reply (median, p95)  outcomes"]
    for scenario in result.scenarios:
        runs = scenario.passed + scenario.failed
        reply = "{:.2f} s, {:.2f} s".format(*scenario.reply_s) if scenario.reply_s else "-"
        outcomes = ", ".join(f"{name} {count}" for name, count in scenario.outcomes.items())
        tally, rate = f"{scenario.passed}/{runs}", 100 * scenario.passed // runs
        rates = f"{rate:>3}%  {100 * scenario.must_pass:>4g}%"
        lines.append(f"{scenario.name:<{width}}{tally:>11}  {rates}  {reply:<19}  {outcomes}")
    for dialog, paths in result.unreached.items():
        if paths:
            lines += ["", f"Branches of {dialog} that no run reached:", *(f"  {p}" for p in paths)]
    total = f"{result.passed} passed, {result.failed} failed"
    if result.ok and result.failed:
        total += " within the shares allowed"
    return [*lines, "", f"{total}, in {result.simulated_s:,.0f} simulated seconds"]
