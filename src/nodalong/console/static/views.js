// The live views. Each shows its sensor's picture, or where there is none, a sketch of the percepts.
const constants = JSON.parse(byId("constants").textContent);
const TITLES = { scene: "Scene", camera: "Camera", depth: "Depth", thermal: "Thermal" };
const SHOWS = { camera: (mark) => mark.pose, depth: (mark) => mark.joints, thermal: (mark) => mark.celsius };
let views = [];

function addView(kind) {
  const figure = element("figure", "", { kind });
  figure.append(element("canvas"), element("figcaption", TITLES[kind]));
  byId("views").append(figure);
  views.push({ kind, figure });
  return views.at(-1);
}

function resetViews() {
  byId("views").replaceChildren();
  views = [];
  Object.keys(TITLES).forEach(addView);
}

async function takePicture([kind, sensor, time, size, jpeg]) {
  const mine = views.filter((view) => view.kind === kind);
  const view = mine.find((each) => each.sensor === sensor) ?? mine.find((each) => !each.size) ?? addView(kind);
  if (view.time === time) return;
  Object.assign(view, { sensor, time, size });
  const bytes = Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
  view.picture?.close();
  view.picture = picture;
}

// Skeletons as a sensor beside the robot sees them.
function sketchBodies(pen, bodies) {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const project = ([x, y, z]) => [width / 2 + (y * height) / (1.4 + 0.42 * x), height * 0.52 - ((z - 0.9) * height) / (1.9 + 0.42 * x)];
  for (const body of bodies) drawSkeleton(pen, body, constants.parents, project);
}

function sketchTemperatures(pen, [mark]) {
  const { clientWidth: width, clientHeight: height } = pen.canvas, radius = Math.min(width * 0.3, (height - 66) / 2), middle = height / 2 - 7, [low, high] = constants.thermalScale;
  const heat = (celsius) => `hsl(${(270 + (150 * (celsius - low)) / (high - low)) % 360} 90% 58%)`;
  disc(pen, [width / 2, middle], radius, "#4a2140");
  [[0, 0.05], [0.55, 0.3], [-0.55, 0.3]].forEach(([x, y], index) => disc(pen, [width / 2 + x * radius, middle + y * radius], radius * 0.22, heat(mark.celsius[index])));
  drawRegions(pen, { ...mark, regions: [] }, 1, 0);
}

function drawPicture(pen, view, marks) {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const scale = Math.min(width / view.size[0], height / view.size[1]), [across, down] = view.size.map((side) => side * scale);
  const [left, top] = [(width - across) / 2, (height - down) / 2];
  pen.drawImage(view.picture, left, top, across, down);
  if (!byId("overlays").checked) return;
  const moved = ([x, y, ...extent]) => [x + left / scale, y + top / scale, ...extent];
  const placed = marks.map((mark) => ({ ...mark, box: mark.box && moved(mark.box), bounds: mark.bounds && moved(mark.bounds), regions: mark.regions?.map(moved) }));
  drawMarks(pen, view.kind === "depth" ? placed.map((mark) => ({ ...mark, points: null })) : placed, scale, constants.smileThreshold);
}

function drawViews(glance) {
  const marks = glance?.marks ?? {};
  for (const view of views) {
    const pen = freshPen(view.figure.firstChild), shows = SHOWS[view.kind];
    if (shows) view.sensor ??= Object.keys(marks).find((sensor) => marks[sensor].some(shows));
    const own = marks[view.sensor] ?? [], sketched = shows ? own.filter(shows) : [];
    if (view.picture) drawPicture(pen, view, own);
    else if (view.kind === "scene") sketchScene(pen, Object.values(marks).flat(), constants.parents, glance?.speech);
    else if (sketched.length) ({ camera: sketchHeads, depth: sketchBodies, thermal: sketchTemperatures })[view.kind](pen, sketched);
    else {
      Object.assign(pen, { fillStyle: "#6d7a8d", textAlign: "center", font: "12px system-ui, sans-serif" });
      pen.fillText(!glance ? "Shown during a trial" : view.sensor ? "Nobody in view" : "No readings", pen.canvas.clientWidth / 2, pen.canvas.clientHeight / 2 + 8);
    }
    const state = glance?.health.find((each) => each.sensor === view.sensor)?.state ?? "working";
    view.figure.classList.toggle("failing", state !== "working");
    const remark = state !== "working" ? state : glance && !view.picture && (sketched.length || !shows) ? "sketched" : "";
    view.figure.lastChild.textContent = [TITLES[view.kind], remark].filter(Boolean).join(" · ");
  }
}
