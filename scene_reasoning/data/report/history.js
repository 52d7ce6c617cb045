// The timeline of changes, and the objects with their histories.

const TYPES = ["add", "remove", "move", "replace"];
const BARS = 80;
const endOf = (change) => ({ from: change.from, to: change.to, kind: change.type });
const phrase = (thing) => (thing.color && !thing.label.split(" ").includes(thing.color) ? `${thing.color} ${thing.label}` : thing.label);
const placesOf = (one) => ["from", "to", "position"].map((key) => one[key] && h("span.place", null, `${key} ${coordinates(one[key])}`));
const toldAt = (scene, change) => scene.stamps[change.snapshot - 1];

function changeCard(scene, page, change) {
  const [earliest, latest] = [change.earliest, change.latest].map((time) => elapsed(time - scene.began));
  const history = (id, words) =>
    scene.byId.has(id) &&
    h("button.link", { onclick: (event) => (event.stopPropagation(), page.showObject(id)) }, `History of the ${words}`);
  const words = h(
    ".words",
    null,
    h("p", null, h(`span.tag.${change.type}`, null, change.type), ` confidence ${change.confidence.toFixed(2)}`),
    h("h3", null, change.caption),
    h("p", null, `Between ${earliest} and ${latest}`),
    h("p", null, placesOf(change)),
    history(change.object, change.label),
    history(change.old_object, change.old_label),
  );
  const pictures = change.pictures.map((index, side) => figure(scene, index, side ? "After" : "Before"));
  return card("change", () => page.mark({ ends: [endOf(change)] }), pictures.length > 0 && h(".pictures", null, pictures), words);
}

// A bar for each stretch of time. Pressing one keeps the list to it.
function strip(scene, narrow, reverse) {
  const span = Math.max(scene.stamps.at(-1) - scene.began, 1e-3);
  const barOf = (change) => Math.min(Math.floor(((toldAt(scene, change) - scene.began) / span) * BARS), BARS - 1);
  const groups = Array.from({ length: BARS }, () => []);
  for (const change of scene.changes) groups[barOf(change)].push(change);
  const most = Math.max(...groups.map((group) => group.length));
  const bars = groups.map((group, index) => {
    if (!group.length) return h("span");
    const parts = TYPES.map((type) => {
      const part = h(`i.${type}`);
      part.style.height = `${(100 * group.filter((change) => change.type === type).length) / most}%`;
      return part;
    });
    const onclick = () => {
      const on = bars[index].ariaPressed !== "true";
      bars.forEach((bar, other) => (bar.ariaPressed = on && other === index));
      narrow((change) => !on || barOf(change) === index);
    };
    return h("button.plain", { onclick, title: `${count(group.length, "change")} from ${clock(toldAt(scene, group[0]))}` }, parts);
  });
  const [start, end] = [scene.began, scene.stamps.at(-1)].map((time) => h("span", null, clock(time)));
  return h(".strip", null, h(".bars", null, bars), h(".axis", null, start, reverse, end));
}

function changesOf(scene, page) {
  const items = scene.unpictured ? [...scene.changes].reverse() : [...scene.changes];
  const order = () => (items[0]?.id > items.at(-1)?.id ? "Show oldest first" : "Show newest first");
  const onclick = ({ target }) => (items.reverse(), (target.textContent = order()), list.show());
  const heading = (change) => {
    const time = toldAt(scene, change);
    return h("h2", null, elapsed(time - scene.began), h("small", null, `${clock(time)}, snapshot ${change.snapshot}`));
  };
  const list = browser({
    items,
    noun: "change",
    text: (change) => `${change.caption} ${change.label}`,
    kind: (change) => change.type,
    draw: (change, previous) => [...(previous?.snapshot === change.snapshot ? [] : [heading(change)]), changeCard(scene, page, change)],
  });
  const notes = scene.warnings.slice(0, 20).map(([warning, number]) => `${warning} (${count(number, "snapshot")})`);
  if (scene.unpictured) notes.push(`The oldest ${count(scene.unpictured, "change")} are shown without pictures. --pictures N gives more.`);
  const folded =
    notes.length > 0 &&
    h(
      "details.notes",
      null,
      h("summary", null, count(notes.length, "note")),
      notes.map((note) => h("p", null, note)),
    );
  const bars = items.length > 0 && strip(scene, (keep) => list.show({ keep }), h("button.link", { onclick }, order()));
  return h("section", null, bars, folded, list);
}

function objectCard(scene, thing, pick) {
  const picture = thing.picture === null ? h(".blank") : h("img", { src: source(scene, thing.picture), alt: "" });
  const where =
    thing.state === "gone" ? "gone" : [thing.place, thing.zone, thing.state === "unconfirmed" && "unconfirmed"].filter(Boolean).join(", ");
  const changes = scene.histories.get(thing.id).length;
  const words = h(".words", null, h("h3", null, phrase(thing)), h("p", null, where), changes > 0 && h("p", null, count(changes, "change")));
  return h(`button.card.object.${thing.state}`, { onclick: pick }, picture, words);
}

function objectsOf(scene, page) {
  const changes = (thing) => scene.histories.get(thing.id).length;
  const list = browser({
    items: [...scene.objects].sort((a, b) => changes(b) - changes(a) || a.label.localeCompare(b.label)),
    noun: "object",
    text: (thing) => [phrase(thing), thing.place, thing.zone].join(" "),
    kind: (thing) => thing.state,
    draw: (thing) => objectCard(scene, thing, () => page.showObject(thing.id)),
  });
  return h("section.objects", null, list);
}

function historyOf(scene, page, thing) {
  const when = (time) => `${elapsed(time - scene.began)} (${clock(time)})`;
  const facts = {
    State: [thing.state, thing.place, thing.zone].filter(Boolean).join(", "),
    "First seen": when(thing.first_seen),
    "Last seen": when(thing.last_seen),
    Position: coordinates(thing.position),
    Size: `${thing.size.map((side) => side.toFixed(2)).join(" \u00d7 ")} m`,
    Name: `confidence ${thing.confidence.toFixed(2)}, object ${thing.id}`,
  };
  const changes = scene.histories.get(thing.id);
  page.mark({ thing, ends: changes.slice(-PAGE).map(endOf) });
  const picture = thing.picture !== null && h(".pictures", null, figure(scene, thing.picture, "Last seen"));
  return h(
    "section.history",
    null,
    h("button.link", { onclick: () => page.show("Objects") }, "All objects"),
    h("article.card", null, picture, h(".words", null, h("h3", null, phrase(thing)), pairs(facts))),
    browser({
      items: changes,
      noun: "change",
      text: (one) => one.caption,
      kind: (one) => one.type,
      draw: (one) => changeCard(scene, page, one),
    }),
  );
}
