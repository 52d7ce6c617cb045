// The summary, the timeline of changes, and the alerts.

const TYPES = ["add", "remove", "move", "replace"];
const BARS = 80;
const DOUBTFUL = 0.5;
const endOf = (change) => ({ from: change.from, to: change.to, kind: change.type });
const placesOf = (one) => {
  const words = { from: "was at", to: "now at", position: "at" };
  return Object.keys(words).map((key) => one[key] && h("span.place", null, `${words[key]} ${coordinates(one[key])}`));
};
const changeKinds = (change) => [change.type, ...(change.confidence < DOUBTFUL ? ["doubtful"] : [])];
const changePictures = (scene, change) => change.pictures.map((index, side) => figure(scene, index, side ? "After" : "Before"));
const thingsOf = (scene, changes) => changes.flatMap((one) => [one.object, one.old_object]).flatMap((id) => scene.byId.get(id) ?? []);

// For the map: the selected change alone, or else all that pass the filters.
function marksOf(scene, { found, selected, filtered }, changeOf = (item) => item) {
  const changes = (selected ? [selected] : found).flatMap((item) => changeOf(item) ?? []);
  const involved = thingsOf(scene, changes);
  // A selected change's own object may have moved on since, so only the others are named.
  const things = selected ? scene.present.filter((thing) => !involved.includes(thing)) : filtered && involved;
  return { ends: changes.map(endOf), things, selected: Boolean(selected) };
}

function changeCard(scene, change) {
  const history = (id, words) => scene.byId.has(id) && link(".link", { object: id }, `History of the ${words}`);
  const [earliest, latest] = [change.earliest, change.latest].map(clock);
  const doubt = change.confidence < DOUBTFUL && h("span.tag.doubtful", { title: "Check the pictures: it may be wrong" }, "doubtful");
  const later = scene.explained.get(change.id);
  return card(
    "change",
    change.id,
    change.caption,
    changePictures(scene, change),
    h("p", null, h(`span.tag.${change.type}`, null, change.type), doubt, `confidence ${change.confidence.toFixed(2)}`),
    h("p", null, `Between ${earliest} and ${earliest.slice(0, 10) === latest.slice(0, 10) ? latest.slice(11) : latest}`),
    h("p", null, placesOf(change)),
    later && link(".link", { change: later }, "It turned out to be a move"),
    history(change.object, change.label),
    history(change.old_object, change.old_label),
  );
}

// A bar for each stretch of time. Pressing one keeps the list to it.
function timeline(scene, order) {
  const [start, end] = [Math.min(Math.max(scene.since ?? 0, scene.began), scene.ended), scene.ended];
  const barOf = (change) => Math.min(Math.max(Math.ceil(((change.told - start) / Math.max(end - start, 1e-3)) * BARS), 1), BARS);
  const onclick = ({ currentTarget: { value } }) => go({ view: "changes", bar: address().bar === value ? "" : value, page: "", change: "" });
  const bars = Array.from({ length: BARS }, (_, index) => h("button.plain", { value: index + 1, onclick }));

  // The bars are one stop for the Tab key, and the arrows move among them.
  function onkeydown({ key, target }) {
    const usable = bars.filter((bar) => !bar.disabled);
    usable[usable.indexOf(target) + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0)]?.focus();
  }

  function show(changes, pressed) {
    const groups = bars.map(() => []);
    for (const change of changes) groups[barOf(change) - 1].push(change);
    const most = Math.max(...groups.map((group) => group.length));
    const stop = bars.find((bar) => bar.value === pressed) ?? bars[groups.findIndex((group) => group.length)];
    bars.forEach((bar, index) => {
      const parts = TYPES.map((type) => [h(`i.${type}`), groups[index].filter((change) => change.type === type).length]);
      for (const [part, number] of parts) part.style.height = `${(100 * number) / (most || 1)}%`;
      const title = `${count(groups[index].length, "change")} from ${clock(start + ((end - start) * index) / BARS)}`;
      const disabled = !groups[index].length && bar.value !== pressed;
      Object.assign(bar, { title, disabled, ariaPressed: bar.value === pressed, tabIndex: bar === stop ? 0 : -1 });
      fill(bar, ...parts.map(([part]) => part));
    });
  }

  const axis = h(".axis", null, h("span", null, clock(start)), order, h("span", null, clock(end)));
  return Object.assign(h(".strip", { hidden: !scene.changes.length }, h(".bars", { onkeydown }, bars), axis), { show, barOf });
}

function summaryOf(scene) {
  const title = scene.since === null ? "Net change since the start" : `Net change since ${clock(scene.since)}`;
  const counts = ["added", "removed", "moved"].map(
    (kind) => scene.summary[kind].length > 0 && link(".link", { view: "objects", kind }, `${digits(scene.summary[kind].length)} ${kind}`),
  );
  const alerts = scene.alerts.length > 0 && link(".link", { view: "alerts" }, count(scene.alerts.length, "alert"));
  return h(".summary", null, h("h2", null, title), h("p", null, scene.summary.sentence), h(".tools", null, counts, alerts));
}

function changesView(scene) {
  const newestFirst = (state) => (state.order ? state.order === "newest" : scene.changes.length > PAGE);
  const onclick = () => go({ view: "changes", order: newestFirst(address()) ? "oldest" : "newest", page: "", change: "" });
  const order = h("button.link", { onclick });
  const strip = timeline(scene, order);
  const heading = ({ told, snapshot }) =>
    h("h2", null, clock(told), h("small", null, `${duration(told - scene.began)} after the start, snapshot ${snapshot}`));
  const list = browser({
    items: scene.changes,
    noun: "change",
    view: "changes",
    text: (change) => [change.caption, change.label, change.zone, change.from_zone, scene.byId.get(change.object)?.name].join(" "),
    kinds: changeKinds,
    keep: (change, { bar }) => !bar || String(strip.barOf(change)) === bar,
    reversed: newestFirst,
    draw: (change, previous) => [previous?.snapshot !== change.snapshot && heading(change), changeCard(scene, change)],
  });
  const notes = scene.warnings.map(([warning, number]) => `${warning} (${count(number, "snapshot")})`);
  if (scene.unpictured) notes.push(`The oldest ${count(scene.unpictured, "change")} are shown without pictures. --pictures N gives more.`);

  function update(state) {
    const shown = list.update(state);
    strip.show(shown.anyTime, state.bar);
    order.textContent = newestFirst(state) ? "Show oldest first" : "Show newest first";
    return { ...shown, marks: shown.selected || shown.filtered ? marksOf(scene, shown) : {} };
  }

  const folded = notes.length > 0 && note(count(notes.length, "note"), ...notes.map((words) => h("p", null, words)));
  return Object.assign(h("section", null, scene.summary && summaryOf(scene), strip, folded, list), { update });
}

function alertsView(scene) {
  const changeOf = (alert) => scene.changesById.get(alert.change);
  const rules = new Map(scene.watches.map((watch) => [watch.id, watch.rule]));

  function draw(alert) {
    const change = changeOf(alert);
    return card(
      "alert",
      alert.id,
      alert.sentence,
      change ? changePictures(scene, change) : [],
      h("p", null, clock(alert.stamp)),
      h("p", null, `Watch ${alert.watch}: ${rules.get(alert.watch) ?? "since removed"}`),
      change && link(".link", { change: change.id }, "The change behind it"),
    );
  }

  function update(state) {
    const shown = list.update(state);
    return { ...shown, marks: marksOf(scene, shown, changeOf) };
  }

  const kinds = (alert) => [`watch ${alert.watch}`];
  const text = (alert) => alert.sentence;
  const list = browser({ items: scene.alerts, noun: "alert", view: "alerts", text, kinds, reversed: () => true, draw });
  const watches = scene.watches.map((watch) => h("p", null, `Watch ${watch.id}: ${watch.sentence}`));
  return Object.assign(h("section", null, watches.length > 0 && h(".summary", null, h("h2", null, "Watches"), watches), list), { update });
}
