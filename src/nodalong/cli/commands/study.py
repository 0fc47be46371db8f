from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from nodalong.cli import operator, study_planning
from nodalong.cli.output import JsonFlag, print_json, tell
from nodalong.cli.study_options import Folder, Jobs, Planted, effects_in, pairs_in
from nodalong.core.errors import InputError

if TYPE_CHECKING:
    from nodalong.records.study.entries import Participant
    from nodalong.studies.progress import Status

app = typer.Typer()
study = typer.Typer(help="Design, rehearse, run and report a study.", no_args_is_help=True)
app.add_typer(study, name="study")
study.add_typer(study_planning.app)

Person = Annotated[str, typer.Argument(metavar="ID", help="A pseudonym, such as P01.")]
Reason = Annotated[str, typer.Option(help="Why. The report shows it.")]
Answers = Annotated[
    list[str] | None,
    typer.Option("--answer", "-a", metavar="NAME=VALUE", help="To an item, or a whole score."),
]


@study.command()
def init(
    folder: Folder,
    template: Annotated[
        str, typer.Option(help="walk-up (Yu and Tapus 2019), conversation (2 × 2 mixed) or wizard.")
    ] = "walk-up",
    json: JsonFlag = False,
) -> None:
    """Write a new study, from a template."""
    from nodalong.api.study import init_study

    made = init_study(folder, template)
    if json:
        print_json(made)
    else:
        typer.echo(
            f"Wrote {folder / 'study.yaml'}. Edit it, or try: nodalong study rehearse {folder}"
        )


@study.command()
def enroll(
    folder: Folder,
    consent: Annotated[bool, typer.Option("--consent", help="They have consented.")] = False,
    answer: Answers = None,
    stratum: Annotated[str | None, typer.Option(help="In place of the one scored.")] = None,
    code: Annotated[str, typer.Option(help="The lab's own reference. Never a name.")] = "",
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Enrol everyone in this table.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Take consent and answers, and give a pseudonym and a row of the schedule.

    Unattended, for the template: --consent -a sex=female -a extraversion=34
    """
    from nodalong.api import study as api
    from nodalong.studies.enrolment import excused

    if roster:
        if answer or stratum or code:
            raise InputError("with --roster, answers, strata and codes are columns of the table")
        found = api.import_roster(folder, roster, consent=consent)
        _enrolled(folder, {f"line {line}: ": person for line, person in found.items()}, json)
        return
    answers = pairs_in("--answer", answer)
    if operator.at_terminal() and not (consent and answers):
        spec = (opened := api.open_study(folder)).spec
        opened.require_worded()
        consent = consent or operator.consents(opened)
        if consent:
            answers = operator.fill_in(
                opened, opened.enrolment_forms(), answers, lambda a: excused(spec, a)
            )
    person = api.enroll(folder, answers, consent=consent, stratum=stratum, code=code)
    _enrolled(folder, {"": person}, json)


@study.command()
def run(
    folder: Folder,
    participant: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Needed if several have trials to do.")
    ] = None,
    unattended: Annotated[
        bool, typer.Option("--unattended", "--yes", help="Run trial after trial, asking nothing.")
    ] = False,
    trials: Annotated[int | None, typer.Option(min=0, help="Stop after so many more.")] = None,
    redo: Annotated[list[str] | None, typer.Option(metavar="TRIAL", help="Do it again.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="TRIAL", help="Leave it out.")] = None,
    reason: Reason = "",
    amend: Annotated[
        str | None, typer.Option(metavar="REASON", help="Record a change to the design.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Take a participant through their trials, from wherever they have got to."""
    from nodalong.api.study import open_visit, run_visit, study_status
    from nodalong.runtime.engine import DEVICE_FAILURES

    attended, cut = not unattended and operator.at_terminal(), None
    with open_visit(folder, participant, amend=amend) as visit:
        if visit.simulated:
            tell("The rig is simulated, so these trials never count beside real ones.")
        elif not (attended or unattended):
            raise InputError("there is no terminal for the operator. Use one, or add --unattended.")
        elif unattended and operator.needs_approval(visit):
            raise InputError("`approve: true` needs an operator, so leave --unattended out")
        for trial in redo or ():
            visit.redo(trial, reason)
        for trial in skip or ():
            visit.skip(trial, reason)
        if attended:
            operator.operate(visit, trials)
        else:
            cut = run_visit(visit, trials, done=operator.tell_take)
        if not attended or visit.next_slot():
            tell(operator.completeness(visit))
    if json:
        _print_status(study_status(folder, thorough=False), participant=visit.participant.id)
    raise typer.Exit(int(bool(cut and cut.facts and cut.facts.outcome in DEVICE_FAILURES)))


@study.command()
def answer(
    folder: Folder,
    participant: Person,
    answer: Answers = None,
    trial: Annotated[int | None, typer.Option(help="Without it, the closing forms.")] = None,
    json: JsonFlag = False,
) -> None:
    """Enter a self-report or a closing questionnaire that was taken on paper."""
    from nodalong.api.study import open_visit

    with open_visit(folder, participant) as visit:
        if trial is None:
            visit.close(pairs_in("--answer", answer))
        else:
            visit.report(pairs_in("--answer", answer), trial)
        tell(operator.completeness(visit))
        if json:
            print_json(visit.progress())


@study.command(name="import")
def import_answers(
    folder: Folder,
    table: Annotated[Path, typer.Argument(help="A survey tool's CSV.")],
    column: Annotated[
        list[str] | None, typer.Option(metavar="THEIRS=OURS", help="Which item a column answers.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Change stored answers.")] = False,
    json: JsonFlag = False,
) -> None:
    """Store the answers that a survey tool collected after trials or visits."""
    from nodalong.api.study import import_answers

    done = import_answers(folder, table, columns=pairs_in("--column", column), replace=replace)
    if json:
        print_json(done)
    else:
        typer.echo(
            f"Stored {done.answers} new answers of {len(done.participants)} participants, "
            f"and left out {len(done.left_out)} lines"
        )


@study.command()
def status(folder: Folder, json: JsonFlag = False) -> None:
    """Show each participant's progress and gaps, and the rows that are free."""
    from nodalong.api.study import study_status

    found = study_status(folder)
    if json:
        _print_status(found)
    else:
        _show_status(found)
    for damage in found.damage:
        tell(f"error: {damage}")
    if found.damage:
        raise typer.Exit(InputError.exit_status)


def _show_status(found: "Status") -> None:
    kind = " simulated" * found.simulated
    typer.echo(f"{found.title}: {found.trials}{kind} trials of {found.planned}")
    places = {
        p.participant: ", ".join(filter(None, (p.stratum, p.group))) for p in found.participants
    }
    width = max(map(len, places.values()), default=0)
    for each in found.participants:
        state = f"next is {each.next.name}" if each.next else "done" if each.planned else "stuck"
        state = f"excluded: {each.excluded}" if each.excluded else "; ".join([state, *each.gaps])
        count = f"{each.trials:>3}/{each.planned}"
        if each.damaged:
            count, state = f"  ?/{each.planned}", "the visit's log cannot be read"
        typer.echo(f"  {each.participant:<5}{places[each.participant]:<{width}} {count}  {state}")
    free = [f"{count} {name}".strip() for name, count in found.free_rows.items() if count]
    typer.echo(f"Free rows: {', '.join(free) or 'none'}")
    for note in found.notes:
        tell(f"warning: {note}")
    for change in found.design_changes:
        tell(f"warning: changed since the last trial, and not yet recorded: {change}")


@study.command()
def rehearse(
    folder: Folder,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder. DIR-rehearsal by default.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Draws other people.")] = None,
    fidelity: Annotated[str, typer.Option(help="percepts, or sensors to render.")] = "percepts",
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    effect: Planted = None,
    json: JsonFlag = False,
) -> None:
    """Run the whole study on simulated people, and estimate the lab time."""
    from nodalong.api.study import rehearse_study

    done = rehearse_study(
        folder,
        out,
        seed=seed,
        fidelity=fidelity,
        jobs=jobs,
        scheduler=scheduler,
        effects=effects_in(effect),
    )
    if json:
        print_json(done)
        return
    time = done.lab_time
    plural = "s" * (time.afternoons > 1)
    typer.echo(
        f"Rehearsed {done.trials} trials of {len(done.participants)} simulated people, and dropped "
        f"{done.dropped_takes} takes.\nLab time: about {time.visit_min:.0f} min a participant and "
        f"{time.total_h:g} h in all, or {time.afternoons} afternoon{plural} of 4 h."
    )
    if done.questions:
        typer.echo(f"Answered: {done.questions - done.unanswered} of {done.questions} questions.")
    for dialog, paths in done.unreached.items():
        typer.echo(f"Never reached in {dialog}: {', '.join(paths)}")
    typer.echo(f"Next: nodalong study report {done.study}")


@study.command()
def report(folder: Folder, jobs: Jobs = None, json: JsonFlag = False) -> None:
    """Write the report, or the ethics sheet if there is no data yet."""
    from nodalong.api.study import report_study

    made = report_study(folder, jobs=jobs)
    if json:
        print_json(made)
        return
    for each in made.methods:
        interval = " ({:.0%} to {:.0%})".format(*each.interval) if each.interval else ""
        result = each.why_not or f"UAR {each.uar:.0%}{interval}" + ", simulated" * made.simulated
        typer.echo(f"{each.method:<18}{result}")
    for measure, paragraph in made.results.items():
        typer.echo(f"{measure}{' (simulated)' * made.simulated}\n{fill(paragraph, 100)}\n")
    typer.echo(f"Report: {made.report}")


@study.command()
def export(
    folder: Folder,
    videos: Annotated[
        bool, typer.Option("--videos", help="Copy ELAN's videos in. They show faces.")
    ] = False,
    jobs: Jobs = None,
    json: JsonFlag = False,
) -> None:
    """Write tidy CSV tables, an R script, and an ELAN file for each trial."""
    from nodalong.api.study import export_study

    made = export_study(folder, jobs=jobs, videos=videos)
    if json:
        print_json(made)
    else:
        typer.echo(f"Exported {made.trials} trials to {made.exports}")


@study.command()
def exclude(folder: Folder, participant: Person, reason: Reason, json: JsonFlag = False) -> None:
    """Leave someone out of the results and free their row. Their data stays."""
    from nodalong.api.study import exclude

    person = exclude(folder, participant, reason)
    if json:
        print_json({"participant": person.id, "excluded": person.excluded})
    else:
        typer.echo(f"{person.id} is excluded, and their row is free")


@study.command()
def withdraw(
    folder: Folder,
    participant: Person,
    yes: Annotated[bool, typer.Option("--yes", help="Erase without asking.")] = False,
    json: JsonFlag = False,
) -> None:
    """Erase a person's data for good, and name the models that were trained on it."""
    from nodalong.api.study import withdraw

    if not yes:
        planned = withdraw(folder, participant, dry_run=True)
        tell("\n  ".join(["This erases for good:", *map(str, planned.erased)]))
        if not operator.at_terminal():
            raise InputError(f"this erases {planned.participant}'s data for good. Add --yes.")
        typer.confirm(f"Withdraw {planned.participant}?", abort=True, err=True)
    done = withdraw(folder, participant)
    for model in done.models:
        tell(f"warning: {model} was trained on their data. Delete it and its copies, or retrain.")
    for path in done.mentions:
        tell(f"warning: {path} still names {done.participant}. Edit or delete it.")
    for path in done.kept:
        why = (
            "is a link, and what it leads to"
            if path.is_symlink()
            else "may be about others too, and"
        )
        tell(f"warning: {path} {why} is kept. Erase what is {done.participant}'s yourself.")
    if json:
        print_json(done)
    else:
        typer.echo(
            "\n  ".join([f"Withdrew {done.participant}, and erased:", *map(str, done.erased)])
        )


def _enrolled(folder: Path, people: "dict[str, Participant]", json: bool) -> None:
    from nodalong.api.study import open_study, study_status

    ids = [person.id for person in people.values()]
    if json:
        status = study_status(folder, thorough=False)
        _print_status(status, participant=ids[-1] if ids else None, enrolled=ids)
        return
    opened = open_study(folder)
    for source, person in people.items():
        group = opened.group_of(opened.order_of(person))
        row = f"{source}{person.id}, row {person.place} {person.stratum}".strip()
        typer.echo(row + f", in the group {group}" * bool(group))


def _print_status(found: "Status", **more: object) -> None:
    from msgspec.structs import asdict

    print_json(asdict(found) | more)
