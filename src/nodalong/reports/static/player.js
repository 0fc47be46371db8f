// Ties the views, the timeline and the transcript to one time. A video, if there is one, keeps it.
const one = (selector) => document.querySelector(selector);
const trial = JSON.parse(one("#trial").textContent);
const canvases = document.querySelectorAll(".views canvas");
const lines = [...document.querySelectorAll(".transcript [data-time]")];
const timeline = one(".timeline"), poster = one("#poster");
timeline.classList.add("seekable");
timeline.insertAdjacentHTML("beforeend", '<div class="scrubber"><i></i></div>');
let video = one("video"), time = trial.opensAt, playing = false, untouched = true, lastStamp, request, clickedLine = false;

function marksAt(sensor, frame) {
  for (let back = 0; back <= trial.hold * trial.rate; back++) {
    const marks = trial.marks[sensor]?.[frame - back];
    if (marks) return marks;
  }
  return [];
}

// Without pictures, a view closes in on the part of the image where faces ever were.
function closeIn(view) {
  const marks = Object.values(trial.marks[view.sensor] ?? {}).flat();
  const boxes = marks.flatMap((mark) => [mark.box, mark.bounds]).filter(Boolean);
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => [
    boxes.reduce((least, box) => Math.min(least, box[axis]), Infinity),
    boxes.reduce((most, box) => Math.max(most, box[axis] + box[axis + 2]), -Infinity),
  ]);
  if (!boxes.length) return;
  const zoom = 1.5 * Math.max((right - left) / view.size[0], (bottom - top) / view.size[1]);
  view.size = view.size.map((side) => side * zoom);
  for (const box of boxes) {
    box[0] += (view.size[0] - left - right) / 2;
    box[1] += (view.size[1] - top - bottom) / 2;
  }
}

function drawView(view, canvas, frame, speaking) {
  const pen = freshPen(canvas), { clientWidth: width, clientHeight: height } = canvas;
  const picture = untouched ? poster?.naturalWidth && poster : video?.readyState >= 2 && video;
  pen.fillStyle = "#1c2430";
  pen.fillRect(0, 0, width, height);
  if (view.tile && picture) pen.drawImage(picture, ...view.tile, 0, 0, width, height);
  if (view.kind === "scene") {
    const everybody = Object.keys(trial.marks).flatMap((sensor) => marksAt(sensor, frame));
    if (!view.tile) sketchScene(pen, everybody, trial.parents, speaking);
    return;
  }
  const marks = marksAt(view.sensor, frame), faces = marks.filter((mark) => mark.pose);
  if (!view.tile && faces.length && !faces.some((face) => face.points)) sketchHeads(pen, faces);
  else if (one("#overlays").checked || !view.tile) drawMarks(pen, marks, width / view.size[0], trial.smileThreshold);
}

function draw() {
  const speech = trial.speech.find((span) => span.start <= time + 1e-6 && time + 1e-6 < span.end);
  const frame = Math.floor(time * trial.rate + 1e-3);
  // While the video seeks, the last picture stays, with the marks that belong to it.
  if (untouched || !video?.seeking) trial.views.forEach((view, index) => drawView(view, canvases[index], frame, speech));
  one("#caption").textContent = speech ? `“${speech.text}”` : "";
  one("#clock").textContent = `${time.toFixed(1)} / ${trial.duration.toFixed(1)} s`;
  one("#seek").value = time;
  one(".scrubber i").style.left = `${(100 * time) / trial.duration}%`;
  showPlayhead();
  document.dispatchEvent(new CustomEvent("moment", { detail: time }));
  const now = lines.findLast((line) => line.dataset.time <= time + 1e-6), before = one(".transcript .now");
  if (now === before) return;
  before?.classList.remove("now");
  now?.classList.add("now");
  // The lines keep still under a mouse, so that they can be read and clicked.
  const list = now?.parentElement, held = list?.matches(":hover") && matchMedia("(hover)").matches && playing;
  if (now && !held && !clickedLine) list.scrollTop = now.offsetTop - list.clientHeight / 3;
}

// Where the timeline is wider than its card.
function showPlayhead() {
  const view = timeline.parentElement, titles = one(".scrubber").offsetLeft, room = view.clientWidth - titles;
  const at = one(".scrubber i").offsetLeft;
  if (at < view.scrollLeft || at > view.scrollLeft + room) view.scrollLeft = at - room / 3;
}

function cueVideo() {
  if (video) video.currentTime = (Math.floor(time * trial.rate + 1e-3) + 0.5) / trial.rate;
}

function seek(to) {
  time = Math.max(0, Math.min(to, trial.duration));
  untouched = false;
  cueVideo();
  draw();
}

function advance(stamp) {
  time = video ? video.currentTime : time + ((stamp - (lastStamp ?? stamp)) / 1000) * one("#speed").value;
  lastStamp = stamp;
  if (time >= trial.duration || video?.ended) {
    time = trial.duration;
    setPlaying(false);
  } else request = requestAnimationFrame(advance);
  draw();
}

function setPlaying(wanted) {
  playing = wanted;
  one("#play").textContent = playing ? "Pause" : "Play";
  cancelAnimationFrame(request);
  if (!playing) return video?.pause(), seek(time);
  if (untouched || time >= trial.duration) seek(time < trial.duration ? time : 0);
  lastStamp = undefined;
  video?.play().catch(() => {}); // Rejected when paused again before it began.
  request = requestAnimationFrame(advance);
}

function scrub(event) {
  const { left, width } = one(".scrubber").getBoundingClientRect();
  if (!event.target.closest(".lane-title")) seek(((event.clientX - left) / width) * trial.duration);
}

// A mouse drags the playhead. A finger drags the timeline, and seeks with a tap.
timeline.onclick = scrub;
timeline.onpointerdown = timeline.onpointermove = (event) => void (event.pointerType === "mouse" && event.buttons === 1 && scrub(event));
one("#zoom").onchange = (event) => {
  timeline.style.setProperty("--zoom", event.target.value);
  draw();
};
// After a choice with the mouse, Space plays and does not open the menu again.
let pointed = false;
document.addEventListener("pointerdown", () => (pointed = true));
document.addEventListener("keyup", (event) => event.key === "Tab" && (pointed = false));
document.addEventListener("change", ({ target }) => pointed && target.matches("select, [type=checkbox]") && target.blur());
one("#play").onclick = () => setPlaying(!playing);
one("#seek").oninput = (event) => seek(+event.target.value);
one("#speed").onchange = (event) => video && (video.playbackRate = event.target.value);
one("#overlays").onchange = draw;
window.onresize = () => {
  one(".transcript .now")?.classList.remove("now"); // So that it is brought into view again.
  draw();
};
for (const line of lines) {
  line.onclick = () => {
    clickedLine = true;
    seek(+line.dataset.time);
    clickedLine = false;
  };
}
for (const each of document.querySelectorAll(".reasons [data-seek], .warning [data-seek]")) each.onclick = () => seek(+each.dataset.seek);
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.target.matches("textarea")) return;
  if (event.altKey || event.metaKey || event.target.matches("select, summary, [type=checkbox]") && !step) return;
  if (event.key === " ") event.target.blur(); // Or it would also press the button that was last used.
  if (step) seek(time + step * (event.shiftKey ? 1 : 1 / trial.rate));
  else if (event.key === " ") setPlaying(!playing);
  else return;
  event.preventDefault();
};

if (video) {
  // Safari seeks in a blob, but not in a data URL.
  const bytes = Uint8Array.from(atob(video.dataset.src.split(",")[1]), (letter) => letter.charCodeAt(0));
  video.onloadedmetadata = cueVideo;
  video.onseeked = poster.onload = draw;
  video.onerror = () => {
    video = null;
    one(".player").insertAdjacentHTML("beforebegin", '<p class="warning">This browser cannot play H.264 video, so only the overlays move.</p>');
  };
  video.src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
}
trial.views.filter((view) => !view.tile).forEach(closeIn);
draw();
