// Stand-ins for pictures that a recording does not have, drawn from percepts alone.
function disc(pen, [x, y], radius, colour) {
  pen.beginPath();
  pen.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

// The walkway from the side and a little above, with the robot on the left.
function sketchScene(pen, marks, parents, speaking) {
  const { clientWidth: width, clientHeight: height } = pen.canvas, metre = width / 7.4;
  const project = ([x, y, z]) => [(0.8 + x + 0.22 * y) * metre, height * 0.68 - (z + 0.35 * y) * metre];
  const line = (points, colour, thickness) => stroke(pen, points.map(project), colour, thickness);
  for (let x = 0; x <= 6; x++) {
    line([[x, -2, 0], [x, 2, 0]], "#313d4f", 1);
    const [left, top] = project([x, -2, 0]);
    pen.fillStyle = "#8592a5";
    if (metre > 30 || x % 2 === 0) pen.fillText(`${x} m`, left - 9, top + 16);
  }
  for (let y = -2; y <= 2; y++) line([[0, y, 0], [6, y, 0]], "#313d4f", 1);
  line([[-0.16, 0, 0.06], [0.16, 0, 0.06]], "#cfd7e2", 0.14 * metre);
  line([[0, 0, 0.1], [0.02, 0, 0.6]], "#cfd7e2", 0.17 * metre);
  line([[0, 0, 0.7], [0, 0, 0.84]], "#eef2f7", 0.26 * metre);
  disc(pen, project([0, 0, 1.11]), 0.125 * metre, "#eef2f7");
  disc(pen, project([0.07, 0, 1.12]), 0.035 * metre, speaking ? "#2f74d8" : "#1c2430");
  const bodies = marks.filter((mark) => mark.joints);
  for (const body of bodies) drawSkeleton(pen, body, parents, project);
  for (const face of marks.filter((mark) => mark.at)) {
    const [x, y] = face.at, head = project(face.at);
    if (!bodies.some((body) => body.id === face.id)) line([[x, y, 0], face.at], colourOf(face) + "70", 2);
    disc(pen, head, 0.11 * metre, colourOf(face));
    tag(pen, `#${face.id} ${Math.hypot(x, y).toFixed(1)} m`, head[0] - 26, head[1] - 0.11 * metre - 22, colourOf(face));
  }
}

// Heads side by side, each turned and smiling as measured.
function sketchHeads(pen, faces) {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const radius = Math.min(height * 0.27, width / faces.length / 2.8);
  faces.forEach((face, place) => {
    const centre = [(width * (place + 0.5)) / faces.length, height * 0.48], colour = colourOf(face);
    const curve = (points, tint, thickness) => {
      const seen = points
        .map(([left, up, out = 1]) => turned(face.pose, [out * Math.sqrt(Math.max(0, 1 - left ** 2 - up ** 2)), left, up]))
        .filter((point) => point[2] > 0);
      stroke(pen, seen.map(([right, down]) => [centre[0] + right * radius, centre[1] + down * radius]), tint, thickness);
    };
    const steps = Array.from({ length: 41 }, (_, index) => index / 20 - 1);
    disc(pen, centre, radius, colour);
    disc(pen, centre, radius - 2, "#232e3d");
    curve(steps.map((step) => [0, step]), colour + "38", 1);
    curve(steps.map((step) => [step, 0]), colour + "38", 1);
    for (const side of [-0.36, 0.36]) curve([[side, 0.17], [side, 0.27]], colour, radius * 0.12);
    curve([[0, 0.08], [0, -0.16, 1.18], [0, -0.21]], colour, radius * 0.04);
    curve(steps.map((step) => [step * (0.26 + 0.16 * face.smile), -0.52 + 0.22 * face.smile * (step ** 2 - 0.3)]), colour, radius * 0.05);
    const [yaw, pitch, roll] = face.pose.map((angle) => Math.round((angle * 180) / Math.PI));
    pen.textAlign = "center";
    pen.fillStyle = colour;
    pen.fillText(`#${face.id} smile ${face.smile.toFixed(2)}`, centre[0], centre[1] + radius + 22);
    pen.fillStyle = "#97a3b4";
    if (height > 175) pen.fillText(`yaw ${yaw}°  pitch ${pitch}°  roll ${roll}°`, centre[0], centre[1] + radius + 38);
    pen.textAlign = "left";
  });
}
