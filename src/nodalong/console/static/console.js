// What every page has: Stop, the trial's state, and forms that are sent without leaving the page.
const byId = (id) => document.getElementById(id);
const query = new URLSearchParams(location.search);
const PATIENCE_MS = 5000;
const SILENT = "The console does not answer. If it was restarted, open the new link in its terminal.";
const TROUBLES = { 404: "That is no longer there. Reload the page.", 413: "That is too large to save." };
// A page may add to what is asked for, and say how often.
const watching = { asks: () => ({}), pause: () => 1000, told: () => {} };
// And it may have something to save before a form is sent.
let beforeSending = async () => {};

async function ask(path, fields = {}, options = {}) {
  const address = `${path}?${new URLSearchParams({ ...fields, token: query.get("token") })}`;
  const reply = await fetch(address, options).catch(() => {
    throw new Error(SILENT);
  });
  if (reply.ok) return reply;
  const text = await reply.text();
  if (reply.status === 409) document.dispatchEvent(new Event("stale"));
  const { error, questions } = reply.headers.get("Content-Type").includes("json") ? JSON.parse(text) : {};
  const message = error ?? ([401, 403].includes(reply.status) ? text : TROUBLES[reply.status]);
  throw Object.assign(new Error(message ?? "The console failed at that. Its terminal has the details."), { questions, status: reply.status });
}

function element(tag, text = "", data = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  Object.assign(made.dataset, data);
  return made;
}

let toastTimer;
function toast(text, good = false) {
  Object.assign(byId("toast"), { textContent: text, hidden: !text, className: good ? "good" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), good ? 2000 : 12000);
}

// Listeners of "sending" may add to the body. "done" follows, or else "unsent".
async function send(form, submitter) {
  const action = submitter?.dataset.do ?? form.dataset.do, body = new FormData(form, submitter);
  form.dispatchEvent(new CustomEvent("sending", { detail: body }));
  // The box is emptied at once, since the next line may be typed while this one is on its way.
  const box = "clear" in form.dataset && form.querySelector("textarea, input:not([type])"), typed = box?.value;
  if (box) box.value = "";
  if (box && form.matches(".inline")) box.focus();
  const { go } = await beforeSending(form).then(() => ask(`/do/${action}`, {}, { method: "POST", body })).then((reply) => reply.json(), (error) => {
    if (box) box.value = `${typed} ${box.value}`.trim();
    form.dispatchEvent(new CustomEvent("unsent", { detail: error }));
    throw error;
  });
  toast("");
  document.dispatchEvent(new CustomEvent("done", { detail: action }));
  if (go) location.replace(go); // So that Back shows nobody the last person's answers.
  return go;
}

function refuse(form, { message, questions = [] }) {
  for (const item of form.querySelectorAll("[data-item]")) item.classList.toggle("unanswered", questions.includes(item.dataset.item));
  toast(message);
  form.querySelector(".unanswered")?.scrollIntoView({ block: "center" });
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  // A double click must not enrol twice. Cues and lines may follow one another at any speed.
  if (form.ariaBusy && !form.matches(".keys, .inline[data-clear]")) return;
  form.ariaBusy = "true";
  const leaving = await send(form, submitter).catch((error) => refuse(form, error));
  if (!leaving) form.ariaBusy = null;
});

// A person is shown if each word that is typed is somewhere in their row.
document.addEventListener("input", ({ target }) => {
  if (target.id !== "find") return;
  const words = target.value.toLowerCase().split(/\s+/), rows = [...document.querySelectorAll("[data-find]")];
  for (const row of rows) row.hidden = !words.every((word) => row.dataset.find.toLowerCase().includes(word));
  byId("nobody").hidden = rows.some((row) => !row.hidden);
});

const stopTrial = () => ask("/do/stop", {}, { method: "POST", priority: "high" }).catch((error) => toast(error.message));
byId("stop").onclick = stopTrial;
addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stopTrial(), true);

function showStatus(state, text) {
  byId("status").textContent = text;
  byId("status").dataset.state = document.body.dataset.state = state;
}

// While a form is on the participant's screen, and what came of it.
let screenTurn;
function showScreen({ url, connected, waiting, turn = 0, news, enrolled }) {
  const card = byId("on-screen"), link = card.querySelector("a");
  card.hidden = !waiting;
  card.querySelector("h2").textContent = connected ? "Waiting for the participant" : "The screen is not connected";
  if (url && link.href !== url) link.href = link.textContent = url;
  if (turn > screenTurn) {
    toast(news, !waiting && news.endsWith("saved."));
    if (enrolled && document.querySelector("[data-do=enrol]")) location.replace(`/live?${new URLSearchParams({ participant: enrolled, token: query.get("token") })}`);
    document.dispatchEvent(new Event("screen"));
  }
  screenTurn = turn;
}

// One request at a time, so a slow browser only sees fewer frames.
async function watch() {
  try {
    const now = await (await ask("/state", watching.asks(), { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
    const word = { preparing: "Preparing", running: "Recording", stopping: "Stopping" }[now.state];
    showStatus(now.state, word ? `${word} ${now.title}` : "Ready");
    byId("lost").hidden = true;
    showScreen(now.screen);
    await watching.told(now);
  } catch (error) {
    // One slow answer is no reason for alarm, but a second miss in a row is.
    if (document.body.dataset.state === "lost") Object.assign(byId("lost"), { textContent: error.message, hidden: false });
    showStatus("lost", error.status === 401 ? "Old link" : "No connection");
  }
  setTimeout(watch, watching.pause());
}
addEventListener("DOMContentLoaded", watch);
