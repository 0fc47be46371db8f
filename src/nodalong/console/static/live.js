// The operator's screen. All that it shows comes from the server, so a reload loses nothing.
const FRAME_MS = 100, MAX_LINES = 300, SLOW = 0.7;
const TONES = { robot: "speech", person: "cue", "": "meaning", emotion: "gesture" };
let had = { seen: "", lines: 0, pictured: -1 }, steps = [], shown = null, stage = "", newest, panelTurn = 0;

// Answers that are typed and not yet saved. They outlast a refresh, and any other button saves them.
const drafts = new Map();
beforeSending = async (sent) => !sent.matches(".questions") && sent.elements.version && saveDrafts();
addEventListener("pagehide", saveDrafts);
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !unsaved().length) return;
  event.preventDefault();
  await saveDrafts().then(() => { link.click(); loadPanel(); }, (error) => toast(error.message));
});
const unsaved = () => [...document.querySelectorAll("[data-draft]")].filter((form) => drafts.has(form.dataset.draft) && form.elements.trial);

async function saveDrafts() {
  for (const form of unsaved()) {
    const body = new FormData(form);
    body.set("partial", "yes");
    await ask("/do/answer", {}, { method: "POST", body, keepalive: true }).catch((error) => {
      loadPanel(); // It may have been answered elsewhere.
      throw error;
    });
    drafts.delete(form.dataset.draft);
  }
}

async function loadPanel({ keepOnError = false } = {}) {
  const turn = ++panelTurn, panel = byId("panel");
  const markup = await ask("/panel", { choose: query.get("choose") ?? "", participant: query.get("participant") ?? "" }).then((reply) => reply.text(), (error) => error);
  if (turn !== panelTurn || (keepOnError && markup instanceof Error)) return;
  if (markup instanceof Error) return panel.replaceChildren(Object.assign(element("p", markup.message), { className: "warning" }));
  const opened = [...panel.querySelectorAll("details[open] > summary")].map((each) => each.textContent);
  const playing = panel.querySelector("video, audio");
  panel.innerHTML = markup; // The server's templates escape all text.
  const stimulus = panel.querySelector("video, audio");
  if (playing && playing.dataset.of === stimulus?.dataset.of) stimulus.replaceWith(playing); // So that it plays on.
  for (const each of panel.querySelectorAll(".earlier > summary")) each.parentNode.open = opened.includes(each.textContent);
  for (const form of panel.querySelectorAll("[data-draft]")) {
    for (const [name, value] of drafts.get(form.dataset.draft) ?? []) form.elements[name] && (form.elements[name].value = value);
    form.oninput = () => drafts.set(form.dataset.draft, [...new FormData(form)].filter(([name]) => name.startsWith("answer:")));
  }
  for (const box of panel.querySelectorAll("[data-remember]")) {
    if (box.name in sessionStorage) box.checked = sessionStorage[box.name] === "true";
    box.onchange = () => (sessionStorage[box.name] = box.checked);
  }
  for (const rest of panel.querySelectorAll("[data-rest]")) countDown(rest, rest.dataset.rest, "Rest");
  for (const timer of panel.querySelectorAll("[data-timer]")) {
    // Its end is kept, so that it goes on after a save or a reload.
    const key = `induction ${timer.dataset.of}`, show = () => countDown(timer, (sessionStorage[key] - Date.now()) / 1000, "Induction");
    timer.onclick = () => show((sessionStorage[key] = Date.now() + 1000 * timer.dataset.timer));
    if (key in sessionStorage) show();
  }
}

function countDown(shownIn, seconds, what) {
  const end = (shownIn.end = performance.now() + 1000 * seconds);
  (function show() {
    const left = Math.ceil((end - performance.now()) / 1000);
    if (shownIn.end !== end || !shownIn.isConnected) return;
    shownIn.textContent = left > 0 ? `${what}: ${left} s to go` : `${what} is over`;
    if (left > 0) setTimeout(show, 250);
  })();
}

function reset() {
  had = { seen: "", lines: 0, pictured: -1 };
  steps = [];
  newest = undefined;
  for (const id of ["lines", "tree", "health", "scores", "trend", "modalities", "caption", "clock"]) byId(id).replaceChildren();
  byId("emotion").hidden = byId("phase").hidden = true;
  resetViews();
  drawViews();
}

function showLines(lines) {
  const list = byId("lines");
  for (const [time, who, text] of lines) {
    const line = element("li", "", { time, tone: TONES[who.split(" ")[0]] ?? who });
    line.append(element("time", time.toFixed(1)), element("b", who), element("p", text.replace(/^(\w+)_(\w+)$/, "$1 $2")));
    list.append(line);
  }
  while (list.children.length > MAX_LINES) list.firstChild.remove();
  if (lines.length && !list.matches(":hover")) list.scrollTop = list.scrollHeight;
}

function showHealth({ health, pace }) {
  const chips = health.map(({ sensor, state, rate, measured }) => {
    const detail = state !== "working" ? state : rate ? `${measured.toFixed(0)} Hz` : "ready";
    return element("li", `${sensor} ${detail}`, { sensor, state: state === "working" && measured && measured < SLOW * rate ? "slow" : state });
  });
  if (pace < SLOW) chips.push(element("li", `${(100 * pace).toFixed(0)}% of real time`, { state: "slow" }));
  byId("health").replaceChildren(...chips);
}

function trace(points, now, tone, className = "") {
  const path = document.createElementNS(byId("trend").namespaceURI, "path");
  const start = Math.max(0, now - constants.trend);
  const places = points.map(([time, value]) => `${(1000 * (time - start)) / constants.trend} ${100 - 100 * value}`);
  if (places.length) path.setAttribute("d", `M${places.join("L")}`);
  path.setAttribute("class", className);
  path.dataset.tone = tone;
  return path;
}

function showExpression({ emotions, trend, smiles, override, time }) {
  const fused = emotions.find((each) => each.modality === "fused"), label = override || fused?.label;
  Object.assign(byId("emotion"), { hidden: !label, textContent: override ? `${override}, by the operator` : label });
  byId("emotion").dataset.tone = label;
  const scores = Object.entries(fused?.scores ?? {}), least = scores.map(([, share]) => share).sort((a, b) => b - a)[3] ?? 0;
  const leading = scores.filter(([, share]) => share >= least).slice(0, 4);
  byId("scores").replaceChildren(...[...leading, ...smiles.slice(-1).map(([, smile]) => ["smile", smile])].flatMap(([name, share]) => {
    const bar = element("div");
    bar.appendChild(element("i", "", { tone: name })).style.width = `${100 * share}%`;
    return [element("span", name), bar, element("span", share.toFixed(2))];
  }));
  const held = fused ? [...trend, [time, fused.scores]] : [];
  const traces = leading.map(([name]) => trace(held.map(([at, row]) => [at, row[name] ?? 0]), time, name));
  byId("trend").replaceChildren(trace(smiles, time, "smile", "dashed"), ...traces);
  byId("modalities").textContent = emotions.filter((each) => each !== fused).map((each) => `${each.modality}: ${each.label}`).join(" · ");
  for (const button of document.querySelectorAll(".emotions button")) button.ariaPressed = button.value === override;
}

async function showGlance({ id, state, glance, tree, judged }) {
  if (tree) byId("tree").innerHTML = tree;
  steps.push(...glance.steps);
  had = { seen: id, lines: had.lines + glance.lines.length, pictured: Math.max(had.pictured, ...glance.pictures.map((each) => each[2])) };
  if (tree || glance.steps.length || state === "over" || glance.phase !== newest?.phase) lightTree(byId("tree"), steps, state !== "over" && glance.phase === "respond");
  showLines(glance.lines);
  showHealth(glance);
  showExpression(glance);
  document.querySelector(".emotions")?.classList.toggle("late", judged);
  byId("clock").textContent = `${glance.time.toFixed(1)} s`;
  Object.assign(byId("phase"), { hidden: false, textContent: state === "over" ? "over" : glance.phase });
  byId("caption").textContent = glance.speech && `“${glance.speech}”`;
  await Promise.all(glance.pictures.map(takePicture));
  drawViews((newest = glance));
}

const atRest = () => / (over|idle)$/.test(stage);
watching.asks = () => ({ participant: query.get("participant") ?? "", ...(atRest() ? {} : { ...had, steps: steps.length }) });
watching.pause = () => (atRest() ? 4 * FRAME_MS : FRAME_MS);
watching.told = async (now) => {
  const wanted = query.get("participant"), before = stage;
  stage = `${now.gone} ${now.id} ${now.state}`;
  if (now.id !== shown || (now.gone && stage !== before)) reset();
  shown = now.id;
  if (now.gone) drafts.clear();
  if (!wanted && now.participant && !(query.has("choose") && now.state === "over")) {
    query.set("participant", now.participant);
    history.replaceState(null, "", `?${query}`);
  }
  if (stage !== before) loadPanel();
  if (now.glance) await showGlance(now);
};

document.addEventListener("done", ({ detail }) => ["inject", "play", "start"].includes(detail) || loadPanel());
document.addEventListener("stale", loadPanel);
// A refusal may point to a box that the panel does not have yet, as after a change of design.
document.addEventListener("unsent", ({ target, detail }) => target.elements.version && !detail.questions?.length && loadPanel({ keepOnError: true }), true);
document.addEventListener("screen", loadPanel);
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select")) return;
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const button = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (button) event.preventDefault();
  button?.click();
});
byId("overlays").onchange = () => drawViews(newest);
window.onresize = () => {
  drawViews(newest);
  showLitStep(byId("tree"));
  byId("lines").scrollTop = byId("lines").scrollHeight;
};
reset();
