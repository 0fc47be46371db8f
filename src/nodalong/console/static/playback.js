// Ties the dialog tree, notes and snapshots to the report's player, which is loaded after this.
const recordedSteps = JSON.parse(byId("steps").textContent);
let moment = 0, stepsShown, clicked;
// Branches that are taken later stay open, so that their steps can be clicked.
const everTaken = new Set(recordedSteps.map((step) => step.path));
for (const node of byId("tree").querySelectorAll("li")) node.classList.toggle("taken", everTaken.has(node.dataset.path));

document.addEventListener("moment", ({ detail }) => {
  moment = detail;
  if (clicked?.time !== moment) clicked = undefined;
  // Several steps may share a moment. The one that was clicked is then lit, and otherwise the last.
  const earlier = clicked ? recordedSteps.slice(0, recordedSteps.indexOf(clicked) + 1) : recordedSteps.filter((step) => step.time <= moment + 1e-6);
  if (earlier.length !== stepsShown) lightTree(byId("tree"), earlier, true, !clicked);
  stepsShown = earlier.length;
});

// The views side by side as they stand, with the time and the robot's words beneath.
function snapshot() {
  const shown = [...document.querySelectorAll(".views canvas")], gap = 8, foot = 34;
  const sheet = element("canvas");
  sheet.width = shown.reduce((sum, view) => sum + view.width + gap, gap);
  sheet.height = Math.max(...shown.map((view) => view.height)) + gap + foot;
  const pen = sheet.getContext("2d");
  pen.fillStyle = "#12171f";
  pen.fillRect(0, 0, sheet.width, sheet.height);
  shown.reduce((left, view) => (pen.drawImage(view, left, gap), left + view.width + gap), gap);
  pen.fillStyle = "#e4e9f0";
  pen.font = "15px system-ui, sans-serif";
  pen.fillText(`${moment.toFixed(1)} s   ${byId("caption").textContent}`, gap, sheet.height - 12);
  const bytes = Uint8Array.from(atob(sheet.toDataURL().split(",")[1]), (letter) => letter.charCodeAt(0));
  return new Blob([bytes], { type: "image/png" });
}

// A note is about the moment at which its typing began. A snapshot is of the moment shown.
const noteBox = byId("note").elements.text;
let typedAt = null, sentAt, undoing;
function fileAt(time) {
  typedAt = time;
  byId("typed-at").textContent = time === null ? "" : `at ${time.toFixed(1)} s`;
}
noteBox.oninput = () => fileAt(noteBox.value ? (typedAt ?? moment) : null);
byId("note").addEventListener("sending", ({ detail: body }) => {
  body.set("time", body.has("pictured") ? moment : (typedAt ?? moment));
  if (body.has("pictured")) body.set("snapshot", snapshot(), "snapshot.png");
  sentAt = typedAt;
  fileAt(null);
});
byId("note").addEventListener("unsent", () => fileAt(sentAt));

// The words of a note that is undone go back into the box, so that Undo loses none.
byId("remarks").addEventListener("sending", ({ target }) => (undoing = target.dataset), true);
function takeWordsBack({ text, time }) {
  if (!text) return;
  noteBox.value = `${text}\n${noteBox.value}`.trim();
  fileAt(+time);
}

// Changes are saved one after another, and the menu then shows what the server has.
let labelling = Promise.resolve(), labelTurn = 0;
function settleLabel(save) {
  const turn = ++labelTurn, menu = byId("label");
  const latest = (work) => () => turn === labelTurn && work();
  labelling = labelling.then(latest(save)).catch((error) => toast(error.message)).then(latest(async () => {
    const saved = await (await ask("/review/label", { recording: query.get("recording") })).json();
    if (turn === labelTurn) menu.value = saved;
  })).catch(() => turn === labelTurn && (menu.selectedIndex = -1));
}
byId("label").onchange = ({ target }) => settleLabel(() => send(target.form));
addEventListener("pageshow", () => labelling.then(() => settleLabel(() => {})));

async function loadRemarks() {
  byId("remarks").innerHTML = await (await ask("/review/remarks", { recording: query.get("recording") })).text();
}
document.addEventListener("stale", loadRemarks);
document.addEventListener("done", ({ detail }) => {
  if (detail === "label") return toast("The label is saved beside the recording.", true);
  if (detail === "undo-note") takeWordsBack(undoing);
  loadRemarks();
});

byId("remarks").onclick = ({ target }) => target.dataset.seek && seek(+target.dataset.seek);
byId("tree").onclick = ({ target }) => {
  const visits = recordedSteps.filter((step) => step.path === target.closest("li")?.dataset.path);
  if (!visits.length) return;
  clicked = visits.find((step) => step.time > moment + 1e-6) ?? visits[0];
  seek(clicked.time);
};
