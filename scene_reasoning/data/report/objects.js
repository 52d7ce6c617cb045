// The objects, and the history of one.

const phrase = (thing) => (thing.color && !thing.label.split(" ").includes(thing.color) ? `${thing.color} ${thing.label}` : thing.label);
const called = (thing) => (thing.name ? `${thing.name} (${phrase(thing)})` : phrase(thing));

function objectCard(scene, thing) {
  const picture = thing.picture === null ? h(".blank") : h("img", { src: source(scene, thing.picture), alt: "" });
  const where = [thing.place, thing.state !== "gone" && thing.zone, thing.state !== "present" && thing.state].filter(Boolean).join(", ");
  const changes = scene.histories.get(thing.id).length;
  const words = h(".words", null, h("h3", null, called(thing)), h("p", null, where), changes > 0 && h("p", null, count(changes, "change")));
  return link(`.card.object.${thing.state}`, { object: thing.id }, picture, words);
}

function objectsView(scene) {
  const changes = (thing) => scene.histories.get(thing.id).length;
  const net = new Map(["added", "removed", "moved"].flatMap((kind) => scene.summary?.[kind].map((id) => [id, kind]) ?? []));
  const list = browser({
    items: [...scene.objects].sort((a, b) => changes(b) - changes(a) || a.label.localeCompare(b.label)),
    noun: "object",
    view: "objects",
    text: (thing) => [called(thing), thing.place, thing.zone].join(" "),
    kinds: (thing) => [thing.state, net.get(thing.id)].filter(Boolean),
    draw: (thing) => objectCard(scene, thing),
  });

  function update(state) {
    const shown = list.update(state);
    return { ...shown, marks: { things: shown.filtered && shown.found } };
  }

  return Object.assign(h("section.objects", null, list), { update });
}

function historyView(scene, thing) {
  const facts = {
    State: [thing.state, thing.place, thing.zone].filter(Boolean).join(", "),
    "First seen": clock(thing.first_seen),
    "Last seen": clock(thing.last_seen),
    Position: coordinates(thing.position),
    Size: `${thing.size.map((side) => side.toFixed(2)).join(" \u00d7 ")} m`,
    Label: `confidence ${thing.confidence.toFixed(2)}`,
    Id: thing.id,
  };
  const list = browser({
    items: scene.histories.get(thing.id),
    noun: "change",
    view: "objects",
    text: (change) => change.caption,
    kinds: changeKinds,
    draw: (change) => changeCard(scene, change),
  });

  function update(state) {
    const shown = list.update(state);
    return { missing: shown.missing, marks: { ...marksOf(scene, shown), things: [thing], chosen: thing } };
  }

  const picture = thing.picture !== null && h(".pictures", null, figure(scene, thing.picture, "Best view"));
  const head = h("article.card", null, picture, h(".words", null, h("h3", null, called(thing)), pairs(facts)));
  return Object.assign(h("section.history", null, link(".link", { view: "objects" }, "All objects"), head, list), { update });
}
