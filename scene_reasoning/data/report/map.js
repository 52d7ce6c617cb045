// The map: the cloud and the objects' boxes in a parallel projection. It is drawn without WebGL, which a robot's browser may lack.

const HEAD_HEIGHT = 1.7;
const [TOP, OBLIQUE] = [Math.PI / 2, 1];
// Pixels kept free around a selection, and the most metres that the map spans when it shows one.
const [MARGIN, WIDEST_SELECTION] = [55, 10];
const NARROW = matchMedia("(max-width: 900px)");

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

function mapOf(scene) {
  const { points, colors } = unpacked(scene.cloud);
  const sample = scene.present.map((thing) => thing.position);
  for (let n = 0; n < colors.length; n += Math.ceil(colors.length / 2000)) sample.push([...points.subarray(3 * n, 3 * n + 3)]);
  if (!sample.length) sample.push([0, 0, 0]);
  // Stray points do not count.
  const extent = (values) => [0.005, 0.995].map((share) => values.sort((a, b) => a - b)[Math.floor(share * values.length)]);
  const mean = (list, axis) => list.reduce((sum, point) => sum + point[axis], 0) / list.length;
  const [low, high] = extent(sample.map((point) => point[2]));
  const seenFrom = scene.cameras.length ? scene.cameras : sample;
  const facing = Math.atan2(mean(seenFrom, 0) - mean(sample, 0), mean(sample, 1) - mean(seenFrom, 1));

  const view = { yaw: facing, pitch: OBLIQUE, scale: 1, u: 0, v: 0, cut: (scene.floor ?? Infinity) + HEAD_HEIGHT, names: true };
  const canvas = h("canvas", { role: "img", ariaLabel: "The map, with its objects", tabIndex: 0 });
  const names = h(".names");
  let [marks, waiting] = [{}, false];
  const boxed = () => (!view.names ? [] : marks.things ? [...new Set(marks.things)] : scene.present);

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
    fill(names, annotate(context, pixel, view.scale, boxed(), marks));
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

  const pan = (x, y) => redraw({ u: view.u - x / view.scale, v: view.v + y / view.scale });
  const drag = (x, y, moving) => (view.pitch === TOP || moving ? pan(x, y) : turn(view.yaw - x / 150, view.pitch + y / 200));
  const zoom = (factor) => redraw({ scale: Math.min(Math.max(view.scale * factor, 0.2), 3000) });
  let [travel, pointer] = [0];
  canvas.onpointerdown = (event) => (([travel, pointer] = [0, event]), canvas.setPointerCapture(event.pointerId));
  canvas.onpointermove = (event) => {
    if (!event.buttons || !event.isPrimary || !canvas.hasPointerCapture(event.pointerId)) return;
    const [x, y] = [event.clientX - pointer.clientX, event.clientY - pointer.clientY];
    [travel, pointer] = [travel + Math.hypot(x, y), event];
    drag(x, y, event.shiftKey || event.buttons !== 1);
  };
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [30, 0], ArrowRight: [-30, 0], ArrowUp: [0, 30], ArrowDown: [0, -30] }[event.key];
    if (step && !event.altKey) (event.preventDefault(), drag(...step, event.shiftKey));
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  // Of the boxes under the pointer, the smallest is meant: the mug, not the table around it.
  canvas.onclick = ({ offsetX, offsetY }) => {
    const hits = boxed().flatMap((thing) => {
      const pixels = corners(thing).map(pixel);
      const [xs, ys] = [0, 1].map((axis) => pixels.map((point) => point[axis]));
      const [left, right, top, bottom] = [Math.min(...xs) - 4, Math.max(...xs) + 4, Math.min(...ys) - 4, Math.max(...ys) + 4];
      return left < offsetX && offsetX < right && top < offsetY && offsetY < bottom ? [[(right - left) * (bottom - top), thing]] : [];
    });
    if (hits.length && travel < 4) location.hash = href({ object: hits.sort(([a], [b]) => a - b)[0][1].id });
  };
  // The plain wheel scrolls the page. A touchpad's pinch also comes as Ctrl with the wheel.
  const picture = h(".picture", null, canvas, names);
  const onwheel = (event) => (event.ctrlKey || event.metaKey) && (event.preventDefault(), zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15));
  picture.addEventListener("wheel", onwheel, { passive: false });
  new ResizeObserver(() => (fit(), reveal())).observe(canvas);

  function look(pitch) {
    for (const button of angles) button.ariaPressed = Number(button.value) === pitch;
    Object.assign(view, { pitch, yaw: pitch === TOP ? 0 : facing });
    (fit(), reveal());
  }
  const angles = Object.entries({ "3D": OBLIQUE, Top: TOP }).map(([words, value]) =>
    h("button", { value, ariaPressed: value === OBLIQUE, onclick: () => look(value) }, words),
  );
  const zooms = [
    h("button", { ariaLabel: "Zoom in", onclick: () => zoom(1.4) }, "+"),
    h("button", { ariaLabel: "Zoom out", onclick: () => zoom(1 / 1.4) }, "\u2212"),
    h("button", { onclick: fit }, "Fit"),
  ];
  const named = h("input", { type: "checkbox", checked: true, onchange: ({ target }) => redraw({ names: target.checked }) });
  const oninput = ({ target }) => redraw({ cut: +target.value > high ? Infinity : +target.value });
  const height = h("input", { type: "range", min: low, max: high + 0.1, step: 0.02, value: Math.min(view.cut, high + 0.1), oninput });
  const choices = [angles, zooms].map((buttons) => h(".choice", null, buttons));
  const controls = h(".tools", null, choices, h("label", null, named, "Objects"), h("label", null, "Height", height));

  // Brings the selection into sight, with room for its words. In a large map, it also zooms in on it.
  function reveal() {
    const ends = marks.selected ? marks.ends.flatMap(({ from, to }) => [from, to]).filter(Boolean) : [];
    const places = ends.length ? ends : marks.chosen ? corners(marks.chosen) : [];
    const sides = [canvas.clientWidth, canvas.clientHeight];
    if (!places.length || !sides[0]) return;
    const spans = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...places.map((place) => turned(place)[axis]))));
    const fitting = Math.min(...spans.map(([from, to], axis) => Math.max(sides[axis] - 2 * MARGIN, MARGIN) / (to - from)));
    const scale = Math.min(fitting, Math.max(view.scale, Math.min(...sides) / WIDEST_SELECTION));
    const inSight = (place) => pixel(place).every((value, axis) => value > MARGIN && value < sides[axis] - MARGIN);
    if (scale !== view.scale || !places.every(inSight)) {
      const [u, v] = spans.map(([from, to]) => (from + to) / 2);
      redraw({ scale, u, v });
    }
  }

  // Takes what `annotate` does, and `things`: the objects to show in place of all.
  function mark(next) {
    const wasSelected = marks.selected || marks.chosen;
    marks = next;
    if (wasSelected && !marks.selected && !marks.chosen) fit();
    (reveal(), redraw());
  }

  const hint = h("p.hint", null, "Drag or use the arrow keys to turn, with Shift to move. Ctrl and the wheel zoom.");
  // On a narrow screen it is a sheet at the bottom, which starts folded.
  const element = h("details.map", { open: !NARROW.matches }, h("summary", null, "Map"), h(".sheet", null, controls, picture, hint));
  element.ontoggle = () => NARROW.matches && document.querySelector(".card.selected")?.scrollIntoView({ block: "nearest" });
  NARROW.onchange = () => (element.open = !NARROW.matches);
  return Object.assign(element, { mark });
}
