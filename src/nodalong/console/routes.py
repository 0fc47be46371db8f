"""The console's addresses. Browsers ask for the newest state, so nothing queues for a slow one."""

import io
from pathlib import Path

import msgspec
from flask import Flask, Response, abort, request, send_file

from nodalong import reports
from nodalong.api.review import visit_report
from nodalong.behaviors.dialog.survey import outline
from nodalong.console import guard
from nodalong.console.actions import ACTIONS, SubmittedForm
from nodalong.console.background import BackgroundWorker
from nodalong.console.desk import Desk, StaleError
from nodalong.console.note_history import NoteHistory
from nodalong.console.pages import Site
from nodalong.console.screen_forms import ScreenForms
from nodalong.console.session import MAX_LINE, Session
from nodalong.console.wording import on_page
from nodalong.core.errors import AnswerError, InputError, NodalongError
from nodalong.core.percepts import SMILE_THRESHOLD
from nodalong.core.skeleton import PARENTS
from nodalong.hardware.keyboard import KEYS
from nodalong.records.listing import inside, locate
from nodalong.records.recording.review import review_of, snapshot_file
from nodalong.reports.marks import THERMAL_SCALE
from nodalong.reports.monitor import TREND_S

_STATIC = {
    path.name: path
    for package in (__file__, reports.__file__)
    for path in Path(package).with_name("static").iterdir()
}
# Python would ask the Windows registry, which may call a script plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}


def application(desk: Desk, site: Site, aside: BackgroundWorker, screen: ScreenForms) -> Flask:
    app, notes = Flask(__name__, static_folder=None), NoteHistory()
    app.before_request(lambda: guard.refusal(request, site.token))

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(guard.HEADERS)
        return response

    @app.errorhandler(NodalongError)
    @app.errorhandler(OSError)
    def explain(error: NodalongError | OSError) -> tuple[Response | bytes, int]:
        status = 409 if type(error) is StaleError else 400 if isinstance(error, InputError) else 500
        if "text/html" in request.accept_mimetypes.values():
            return site.render("problem.html", error=on_page(error)), status
        questions = error.questions if isinstance(error, AnswerError) else []
        return _json({"error": on_page(error), "questions": questions}), status

    @app.get("/static/<name>")
    def static_file(name: str) -> Response:
        path = _STATIC.get(name) or abort(404)
        return send_file(path, _MEDIA_TYPES[path.suffix])

    @app.post("/do/<name>")
    def act(name: str) -> Response:
        action = ACTIONS.get(name) or abort(404)
        return _json({"go": action(SubmittedForm(desk, site, screen, notes, request))})

    _add_running(app, desk, site, aside, screen)
    _add_reviewing(app, site, aside, notes)
    return app


def _add_running(
    app: Flask, desk: Desk, site: Site, aside: BackgroundWorker, screen: ScreenForms
) -> None:
    @app.get("/")
    def home() -> bytes:
        return aside(site.study) if site.is_study else live()

    @app.get("/enrol")
    def enrol() -> bytes:
        return aside(site.enrolment)

    @app.get("/live")
    def live() -> bytes:
        constants = {
            "parents": PARENTS,
            "smileThreshold": SMILE_THRESHOLD,
            "thermalScale": THERMAL_SCALE,
            "trend": TREND_S,
        }
        return site.render("live.html", constants=constants)

    @app.get("/panel")
    def panel() -> bytes:
        session, participant = desk.session, _asked("participant").upper()
        running, choosing = session if desk.busy else None, _asked("choose")
        if session and running and (desk.arrangement or participant in ("", session.participant)):
            return site.render("panel_running.html", session=session, keys=KEYS, longest=MAX_LINE)
        if desk.arrangement:
            last = session and session.recording and session.recording.name
            return site.render("panel_run.html", desk=desk, session=session, last=last)
        participant = participant or (session.participant if session and not choosing else "")
        if not desk.knows(participant):
            return site.choice_of_participant(missing=bool(participant))
        error = session.error if session and session.participant == participant else ""
        busy_with = running.participant if running else ""
        return aside(site.visit, participant, desk.rested_s(participant), error, busy_with)

    @app.get("/stimulus")
    def stimulus() -> Response:
        return send_file(site.stimulus(_asked("condition")))

    @app.get("/state")
    def state() -> Response:
        shown = _asked("participant")
        always: dict[str, object] = {"screen": screen.state()}
        always |= {"gone": True} if site.is_study and shown and not desk.knows(shown) else {}
        if (session := desk.session) is None:
            return _json({"id": "", "state": "idle"} | always)
        watched = "seen" in request.args and (
            not site.is_study or shown.upper() in ("", session.participant)
        )
        told = {name: getattr(session, name) for name in ("id", "state", "title", "participant")}
        return _json(told | always | (_news(session, site) if watched else {}))


def _news(session: Session, site: Site) -> dict[str, object]:
    """What has happened since a browser last asked. One that is new to the trial gets it all."""
    if (monitor := session.monitor) is None:
        return {}
    always = {"judged": session.has_judged}
    if _asked("seen") != session.id:
        tree = site.render("tree.html", tree=outline(session.plan.dialog)).decode()
        return {"glance": monitor.glance(), "tree": tree, **always}
    given = request.args.get
    had = given("lines", 0, int), given("steps", 0, int), given("pictured", -1.0, float)
    return {"glance": monitor.glance(*had), **always}


def _add_reviewing(app: Flask, site: Site, aside: BackgroundWorker, notes: NoteHistory) -> None:
    @app.get("/review")
    def browse() -> bytes:
        return aside(site.browse, _asked("visit"))

    @app.get("/review/trial")
    def playback() -> bytes:
        name = _asked("recording")
        return aside(site.playback, name, notes.latest(locate(site.folder, name)))

    @app.get("/review/remarks")
    def remarks() -> bytes:
        name = _asked("recording")
        return site.remarks(name, notes.latest(locate(site.folder, name)))

    @app.get("/review/label")
    def label() -> Response:
        return _json(review_of(locate(site.folder, _asked("recording"))).label)

    @app.get("/review/snapshot")
    def snapshot() -> Response:
        recording = locate(site.folder, _asked("recording"))
        path = snapshot_file(recording, request.args.get("number", 0, int))
        if not (inside(site.folder, path) and path.is_file()):
            abort(404)
        return send_file(path, "image/png", download_name=f"{recording.stem}-{path.name}")

    @app.get("/review/export")
    def export() -> Response:
        visit = _asked("visit")
        page = io.BytesIO(aside(visit_report, site.folder, visit))
        person = Path(visit).parts[1:2] if site.is_study else ()  # As in participants/P01/.
        name = " ".join("-".join([*person, Path(visit).stem]).split())
        return send_file(page, "text/html", as_attachment=True, download_name=f"{name}-visit.html")


def _asked(name: str) -> str:
    return request.args.get(name, "")


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
