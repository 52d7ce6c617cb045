// What lies over the map's cloud: boxes, changes and a scale on the canvas, and names as links.

const MOST_ENDS = 200;
const MOST_NAMES = 300;
const FURNITURE = 0.7; // Metres
const EDGES = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) => [1, 2, 4].filter((bit) => !(corner & bit)).map((bit) => [corner, corner | bit]));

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

// Returns the names, for a layer over the canvas. `things` get a box and a name, the first ones first.
// Each of `ends` has a `from`, a `to` and a `kind`. If they are `selected`, they are drawn bold and with words.
function annotate(context, pixel, scale, things, { chosen, ends = [], selected }) {
  const { clientWidth: width, clientHeight: height } = context.canvas;
  const palette = getComputedStyle(document.body);
  const [taken, names] = [[], []];
  Object.assign(context, { font: `600 11px ${palette.fontFamily}`, lineCap: "round", lineJoin: "round" });

  function stroke(color, lineWidth, trace) {
    context.beginPath();
    trace();
    Object.assign(context, { strokeStyle: color, lineWidth }).stroke();
  }
  const line = (from, to) => (context.moveTo(...from), context.lineTo(...to));
  const ring = ([x, y], radius) => (context.moveTo(x + radius, y), context.arc(x, y, radius, 0, 7));
  const box = (thing) => {
    const pixels = corners(thing).map(pixel);
    for (const [from, to] of EDGES) line(pixels[from], pixels[to]);
  };

  // It goes at the first of `places` where it is whole and covers no other. If there is none, it is left out.
  function name(element, places) {
    const half = Math.min(context.measureText(element.textContent).width, 160) / 2 + 5;
    const isFree = ([x, y]) => taken.every(([other, row, reach]) => Math.abs(other - x) > half + reach || Math.abs(row - y) > 18);
    const [x, y] = places.find(([x, y]) => x > half && x < width - half && y > 9 && y < height - 9 && isFree([x, y])) ?? [];
    if (x === undefined) return;
    taken.push([x, y, half]);
    Object.assign(element.style, { left: `${x - half}px`, top: `${y - 9}px`, width: `${2 * half}px` });
    names.push(element);
  }
  const around = ([x, y], ...rises) => rises.map((rise) => [x, y - rise]);

  const inSight = (thing) => pixel(thing.position).every((value, axis) => value > -20 && value < [width, height][axis] + 20);
  const shown = things.filter(inSight);
  stroke("#7dd3fc90", 1, () => shown.forEach(box));
  if (chosen) stroke("#fde047", 2, () => box(chosen));

  const [radius, lineWidth] = selected ? [11, 3] : [5, 1.5];
  for (const { from, to, kind } of ends.slice(-MOST_ENDS)) {
    const [color, start, end] = [palette.getPropertyValue(`--${kind}`), from && pixel(from), to && pixel(to)];
    const trace = () => {
      if (kind !== "move" || !start || !end) return ring(end ?? start, radius);
      const angle = Math.atan2(start[1] - end[1], start[0] - end[0]);
      const barbs = [-0.5, 0.5].map((aside) => [end[0] + radius * Math.cos(angle + aside), end[1] + radius * Math.sin(angle + aside)]);
      ring(start, radius / 3);
      for (const point of [start, ...barbs]) line(point, end);
    };
    stroke("#fff", 2 * lineWidth, trace);
    stroke(color, lineWidth, trace);
    if (!selected) continue;
    for (const at of [start, end]) if (at) taken.push([...at, radius]);
    const words = kind === "labelled" ? { labelled: end } : { was: kind !== "replace" && start, now: end };
    for (const [word, at] of Object.entries(words)) if (at) name(h(`span.name.${kind}`, null, word), around(at, -24, 24, -44, 44));
  }

  for (const thing of shown.slice(0, MOST_NAMES)) {
    const element = Object.assign(link(".name", { object: thing.id }, thing.name ?? thing.label), { tabIndex: -1, draggable: false });
    // Furniture is named on its side, since a name over its top would seem to belong to what stands there.
    const rise = Math.max(...thing.size) > FURNITURE && thing !== chosen ? -0.4 : 0.5;
    const top = pixel([...thing.position.slice(0, 2), thing.position[2] + rise * thing.size[2]]);
    element.classList.toggle("gone", thing.state === "gone");
    name(element, thing === chosen ? around(top, 20, 40, 60) : around(top, ...(rise > 0 ? [14] : [0, -20])));
  }

  const metres = 10 ** Math.floor(Math.log10(160 / scale));
  stroke("#fff", 2, () => line([14, height - 14], [14 + metres * scale, height - 14]));
  Object.assign(context, { fillStyle: "#fff" }).fillText(`${+metres.toPrecision(1)} m`, 14, height - 21);
  return names;
}
