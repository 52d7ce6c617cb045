// The map: the cloud and the objects' boxes in a parallel projection. It is drawn without WebGL, which a robot's browser may lack.

const HEAD_HEIGHT = 1.7;
const [TOP, OBLIQUE] = [Math.PI / 2, 1];
const EDGES = [
  [0, 1],
  [1, 3],
  [3, 2],
  [2, 0],
  [4, 5],
  [5, 7],
  [7, 6],
  [6, 4],
  [0, 4],
  [1, 5],
  [2, 6],
  [3, 7],
];

function unpacked(cloud) {
  const bytes = (text) => {
    const characters = atob(text);
    return new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
  };
  const [steps, rgb] = [new Uint16Array(bytes(cloud.points).buffer), bytes(cloud.colors)];
  const points = new Float32Array(steps.length).map((_, index) => cloud.low[index % 3] + steps[index] * cloud.unit);
  const colors = new Uint32Array(rgb.length / 3).map((_, n) => 0xff000000 | (rgb[3 * n + 2] << 16) | (rgb[3 * n + 1] << 8) | rgb[3 * n]);
  return { points, colors };
}

function corners({ position: [x, y, z], size: [length, width, height], yaw }) {
  return [0, 1, 2, 3, 4, 5, 6, 7].map((n) => {
    const [along, across] = [((n & 1) - 0.5) * length, (((n >> 1) & 1) - 0.5) * width];
    return [
      x + along * Math.cos(yaw) - across * Math.sin(yaw),
      y + along * Math.sin(yaw) + across * Math.cos(yaw),
      z + ((n >> 2) - 0.5) * height,
    ];
  });
}

function mapOf(scene, pickObject) {
  const { points, colors } = unpacked(scene.cloud);
  // Where names compete for room, what has changed goes first, and then what is large.
  const rank = (thing) => Math.max(...thing.size) + (scene.histories.get(thing.id).length ? 100 : 0);
  const present = scene.objects.filter((thing) => thing.state !== "gone").sort((a, b) => rank(b) - rank(a));
  const sample = present.map((thing) => thing.position);
  for (let n = 0; n < colors.length; n += Math.ceil(colors.length / 2000)) sample.push([...points.subarray(3 * n, 3 * n + 3)]);
  if (!sample.length) sample.push([0, 0, 0]);
  // Stray points do not count.
  const extent = (values) => [0.005, 0.995].map((share) => values.sort((a, b) => a - b)[Math.floor(share * values.length)]);
  const mean = (list, axis) => list.reduce((sum, point) => sum + point[axis], 0) / list.length;
  const [low, high] = extent(sample.map((point) => point[2]));
  const seenFrom = scene.cameras.length ? scene.cameras : sample;
  const facing = Math.atan2(mean(seenFrom, 0) - mean(sample, 0), mean(sample, 1) - mean(seenFrom, 1));

  const view = { yaw: facing, pitch: OBLIQUE, scale: 1, u: 0, v: 0, cut: (scene.floor ?? Infinity) + HEAD_HEIGHT, names: true };
  const canvas = h("canvas", { role: "img", ariaLabel: "The map, with its objects" });
  let [marks, waiting] = [{}, false];

  // To the right, upwards and towards the viewer, in metres.
  function turned([x, y, z]) {
    const ahead = y * Math.cos(view.yaw) - x * Math.sin(view.yaw);
    const [sin, cos] = [Math.sin(view.pitch), Math.cos(view.pitch)];
    return [x * Math.cos(view.yaw) + y * Math.sin(view.yaw), ahead * sin + z * cos, z * sin - ahead * cos];
  }

  function pixel(point) {
    const [u, v] = turned(point);
    return [canvas.clientWidth / 2 + (u - view.u) * view.scale, canvas.clientHeight / 2 - (v - view.v) * view.scale];
  }

  function fit() {
    const [[left, right], [bottom, top]] = [0, 1].map((axis) => extent(sample.map((point) => turned(point)[axis])));
    view.scale = 0.9 * Math.min(canvas.clientWidth / Math.max(right - left, 0.5), canvas.clientHeight / Math.max(top - bottom, 0.5));
    [view.u, view.v] = [(left + right) / 2, (bottom + top) / 2];
    redraw();
  }

  function splat(context, ratio) {
    const { width, height } = canvas;
    const image = context.createImageData(width, height);
    const [pixels, nearest] = [new Uint32Array(image.data.buffer), new Float32Array(width * height).fill(-Infinity)];
    const [[ux, vx, dx], [uy, vy, dy], [, vz, dz]] = [
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ].map(turned);
    const scale = view.scale * ratio;
    const side = Math.min(Math.ceil(1.2 * scene.cloud.spacing * scale), 60);
    const [left, top, cut] = [(width - side) / 2 - view.u * scale, (height - side) / 2 + view.v * scale, view.cut];
    for (let n = 0; n < colors.length; n++) {
      const x = points[3 * n],
        y = points[3 * n + 1],
        z = points[3 * n + 2];
      if (z > cut) continue;
      const column = Math.round(left + (x * ux + y * uy) * scale),
        row = Math.round(top - (x * vx + y * vy + z * vz) * scale);
      const depth = x * dx + y * dy + z * dz;
      for (let r = Math.max(row, 0); r < Math.min(row + side, height); r++) {
        for (let at = r * width + Math.max(column, 0), end = r * width + Math.min(column + side, width); at < end; at++) {
          if (depth > nearest[at]) ((nearest[at] = depth), (pixels[at] = colors[n]));
        }
      }
    }
    context.putImageData(image, 0, 0);
  }

  function draw() {
    waiting = false;
    if (!canvas.clientWidth || !canvas.clientHeight) return;
    const ratio = Math.min(devicePixelRatio, 2);
    Object.assign(canvas, { width: canvas.clientWidth * ratio, height: canvas.clientHeight * ratio });
    const context = canvas.getContext("2d");
    splat(context, ratio);
    context.scale(ratio, ratio);
    annotate(context, pixel, view, present, marks);
  }

  function redraw(changed) {
    Object.assign(view, changed);
    if (!waiting) requestAnimationFrame(draw);
    waiting = true;
  }

  // About what is in the middle of the picture, at the height of a table.
  function turn(yaw, pitch) {
    const z = Math.min(low + 0.7, high);
    const ahead = (view.v - z * Math.cos(view.pitch)) / Math.sin(view.pitch);
    const pivot = [view.u * Math.cos(view.yaw) - ahead * Math.sin(view.yaw), view.u * Math.sin(view.yaw) + ahead * Math.cos(view.yaw), z];
    Object.assign(view, { yaw, pitch: Math.min(Math.max(pitch, 0.15), TOP - 0.01) });
    [view.u, view.v] = turned(pivot);
    redraw();
  }

  let travel = 0;
  canvas.onpointerdown = (event) => ((travel = 0), canvas.setPointerCapture(event.pointerId));
  canvas.onpointermove = ({ buttons, shiftKey, movementX: x, movementY: y }) => {
    if (!buttons) return;
    travel += Math.hypot(x, y);
    if (view.pitch === TOP || shiftKey || buttons !== 1) redraw({ u: view.u - x / view.scale, v: view.v + y / view.scale });
    else turn(view.yaw - x / 150, view.pitch + y / 200);
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onclick = ({ offsetX, offsetY }) => {
    const distance = (thing) => Math.hypot(pixel(thing.position)[0] - offsetX, pixel(thing.position)[1] - offsetY);
    const [nearest] = present.filter((thing) => distance(thing) < 30).sort((a, b) => distance(a) - distance(b));
    if (nearest && travel < 4) pickObject(nearest.id);
  };
  const zoom = (factor) => redraw({ scale: Math.min(Math.max(view.scale * factor, 0.2), 3000) });
  canvas.addEventListener("wheel", (event) => (event.preventDefault(), zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15)), { passive: false });
  new ResizeObserver(fit).observe(canvas);

  const look = (pitch) => (Object.assign(view, { pitch, yaw: pitch === TOP ? 0 : facing }), fit());
  const oninput = ({ target }) => redraw({ cut: +target.value > high ? Infinity : +target.value });
  const height = h("input", { type: "range", min: low, max: high + 0.1, step: 0.02, value: Math.min(view.cut, high + 0.1), oninput });
  const controls = h(
    ".tools",
    null,
    choice(
      [
        [OBLIQUE, "3D"],
        [TOP, "Top"],
      ],
      OBLIQUE,
      look,
    ),
    h(
      ".choice",
      null,
      [
        ["+", () => zoom(1.4)],
        ["\u2212", () => zoom(1 / 1.4)],
        ["Fit", fit],
      ].map(([sign, onclick]) => h("button", { onclick }, sign)),
    ),
    h(
      "label",
      null,
      h("input", { type: "checkbox", checked: true, onchange: ({ target }) => redraw({ names: target.checked }) }),
      "Objects",
    ),
    h("label", null, "Height", height),
  );

  // Takes `thing`, an object, and `ends`: each a `from`, a `to` and a `kind`. What is out of sight is brought into it.
  function mark(chosen) {
    marks = chosen;
    const place = chosen.thing?.position ?? chosen.ends?.[0]?.to ?? chosen.ends?.[0]?.from;
    const [x, y] = place ? pixel(place) : [0, 0];
    if (x < 0 || y < 0 || x > canvas.clientWidth || y > canvas.clientHeight) [view.u, view.v] = turned(place);
    redraw();
  }

  const hint = h("p.hint", null, "Drag to turn, Shift-drag to move, scroll to zoom. Click an object for its history.");
  return Object.assign(h("aside.map", null, controls, canvas, hint), { mark });
}

function annotate(context, pixel, view, present, { thing: chosen, ends = [] }) {
  const { clientWidth: width, clientHeight: height } = context.canvas;
  const palette = getComputedStyle(document.body);
  const taken = [];
  Object.assign(context, { font: `600 11px ${palette.fontFamily}`, textAlign: "center", lineCap: "round", lineJoin: "round" });

  function stroke(color, lineWidth, trace) {
    context.beginPath();
    trace();
    Object.assign(context, { strokeStyle: color, lineWidth }).stroke();
  }
  const line = (from, to) => (context.moveTo(...from), context.lineTo(...to));
  const outlined = (color, trace) => (stroke("#fff", 6, trace), stroke(color, 3, trace));
  const box = (thing) => {
    const pixels = corners(thing).map(pixel);
    for (const [from, to] of EDGES) line(pixels[from], pixels[to]);
  };

  // A name that would cover another is left out.
  function name(text, [x, y], color) {
    const half = Math.min(context.measureText(text).width, 160) / 2 + 4;
    if (taken.some(([other, row, reach]) => Math.abs(other - x) < half + reach && Math.abs(row - y) < 17)) return;
    taken.push([x, y, half]);
    Object.assign(context, { fillStyle: color }).fillRect(x - half, y - 8, 2 * half, 16);
    Object.assign(context, { fillStyle: "#fff" }).fillText(text, x, y + 4, 160);
  }
  const over = (thing) => {
    const [x, y] = pixel([...thing.position.slice(0, 2), thing.position[2] + thing.size[2] / 2]);
    return [x, y - 14];
  };

  const inSight = (thing) => pixel(thing.position).every((value, axis) => value > -20 && value < [width, height][axis] + 20);
  const shown = view.names ? present.filter(inSight) : [];
  stroke("#7dd3fc90", 1, () => shown.forEach(box));
  if (chosen) (stroke("#fde047", 2, () => box(chosen)), name(chosen.label, over(chosen), "#2563eb"));
  for (const { from, to } of ends) for (const place of [from, to]) if (place) taken.push([...pixel(place), 10]);
  for (const thing of shown.slice(0, 300)) if (thing !== chosen) name(thing.label, over(thing), "#0f172ab8");

  for (const { from, to, kind } of ends) {
    const [color, start, end] = [palette.getPropertyValue(`--${kind}`), from && pixel(from), to && pixel(to)];
    if (start) outlined(color, () => context.arc(...start, end ? 4 : 11, 0, 7));
    if (end && !start) outlined(color, () => context.arc(...end, 11, 0, 7));
    if (!start || !end) continue;
    const angle = Math.atan2(start[1] - end[1], start[0] - end[0]);
    const barbs = [-0.5, 0.5].map((aside) => [end[0] + 12 * Math.cos(angle + aside), end[1] + 12 * Math.sin(angle + aside)]);
    outlined(color, () => (kind === "move" ? [start, ...barbs].forEach((point) => line(point, end)) : context.arc(...end, 11, 0, 7)));
  }

  const metres = 10 ** Math.floor(Math.log10(160 / view.scale));
  stroke("#fff", 2, () => line([14, height - 14], [14 + metres * view.scale, height - 14]));
  Object.assign(context, { fillStyle: "#fff", textAlign: "left" }).fillText(`${+metres.toPrecision(1)} m`, 14, height - 21);
}
