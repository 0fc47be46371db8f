// Draws the marks of reports/marks.py. Lengths are CSS pixels; `scale` brings a sensor's to those.
const PEOPLE = ["#3fe0b0", "#ffb84d", "#7fb5ff", "#ff8fc7", "#c7a3ff", "#d6e85c"];
const colourOf = (mark) => PEOPLE[Math.abs(mark.id - 1) % PEOPLE.length];

// Clears a canvas and matches it to the screen's pixels.
function freshPen(canvas) {
  const ratio = window.devicePixelRatio || 1;
  canvas.width = Math.round(canvas.clientWidth * ratio);
  canvas.height = Math.round(canvas.clientHeight * ratio);
  const pen = canvas.getContext("2d");
  pen.scale(ratio, ratio);
  pen.lineCap = pen.lineJoin = "round";
  pen.font = "600 11px system-ui, sans-serif";
  return pen;
}

function stroke(pen, points, colour, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

function tag(pen, text, x, y, colour) {
  const width = pen.measureText(text).width + 8;
  x = Math.max(0, Math.min(x, pen.canvas.clientWidth - width));
  y = Math.max(0, Math.min(y, pen.canvas.clientHeight - 16));
  pen.fillStyle = "#000b";
  pen.fillRect(x, y, width, 16);
  pen.fillStyle = colour;
  pen.fillText(text, x + 4, y + 12);
}

// A vector in the head's frame (forward, left, up) as right, down and towards the viewer.
function turned([yaw, pitch, roll], [x, y, z]) {
  const turn = (a, b, by) => [a * Math.cos(by) - b * Math.sin(by), a * Math.sin(by) + b * Math.cos(by)];
  [y, z] = turn(y, z, roll);
  [z, x] = turn(z, x, pitch);
  [x, y] = turn(x, y, yaw);
  return [y, -z, x];
}

function drawFace(pen, mark, scale, smileThreshold, crowded) {
  const [left, top, width, height] = (mark.box || mark.bounds).map((value) => value * scale);
  const colour = colourOf(mark);
  if (mark.points) {
    const bytes = atob(mark.points), [x, y, w, h] = mark.bounds.map((value) => value * scale);
    const dot = Math.min(2.2, Math.max(0.6, w / Math.sqrt(bytes.length) / 3));
    pen.fillStyle = colour + "d0";
    for (let at = 0; at < bytes.length; at += 2) {
      pen.fillRect(x + (bytes.charCodeAt(at) * w) / 255 - dot / 2, y + (bytes.charCodeAt(at + 1) * h) / 255 - dot / 2, dot, dot);
    }
  }
  pen.strokeStyle = colour;
  pen.lineWidth = 1.25;
  pen.strokeRect(left, top, width, height);
  const centre = [left + width / 2, top + height / 2];
  for (const [axis, tint] of [[[0, 0.35, 0], "#6fe06f"], [[0, 0, 0.35], "#6fa8ff"], [[0.9, 0, 0], "#ff6a5e"]]) {
    const [right, down] = turned(mark.pose, axis);
    stroke(pen, [centre, [centre[0] + right * width, centre[1] + down * width]], tint, 1.75);
  }
  const smiling = mark.smile >= smileThreshold, roomy = width > (crowded ? 70 : 22);
  const text = `#${mark.id}` + (roomy ? ` smile ${mark.smile.toFixed(2)}` : smiling ? " ☺" : "");
  tag(pen, text, left, top - 18, smiling ? "#ffd75e" : colour);
}

function drawRegions(pen, mark, scale, row) {
  pen.strokeStyle = "#19c8ff";
  pen.lineWidth = 1.25;
  for (const region of mark.regions) pen.strokeRect(...region.map((value) => value * scale));
  if (pen.canvas.clientWidth < 130) return; // The figures would hide the face.
  const foot = pen.canvas.clientHeight - 22 - 36 * row;
  const [nose, left, right] = mark.celsius.map((value) => value?.toFixed(1) ?? "–");
  tag(pen, `#${mark.id} nose ${nose} °C`, 6, foot - 16, "#8fe3ff");
  tag(pen, `cheeks ${left}, ${right}`, 6, foot, "#8fe3ff");
}

function drawMarks(pen, marks, scale, smileThreshold) {
  const faces = marks.filter((mark) => mark.box || mark.bounds);
  for (const face of faces) drawFace(pen, face, scale, smileThreshold, faces.length > 1);
  marks.filter((mark) => mark.regions).forEach((mark, row) => drawRegions(pen, mark, scale, row));
}

// `project` takes x, y and z in metres to the canvas. Joints that were not tracked are null.
function drawSkeleton(pen, mark, parents, project) {
  const joint = (index) => mark.joints.slice(3 * index, 3 * index + 3);
  const known = (index) => !joint(index).includes(null);
  parents.forEach((parent, index) => {
    while (parent && !known(parent)) parent = parents[parent];
    if (known(index) && known(parent)) stroke(pen, [project(joint(index)), project(joint(parent))], colourOf(mark), 2.5);
  });
}
