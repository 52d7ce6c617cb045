// The frame of the page: its head, its tabs and the map beside them. `render` makes it all follow the address.

const content = JSON.parse(document.getElementById("content").textContent);
const scenes = content.scenes.length ? content.scenes : [{ mistakes: [] }];
// An address with one of these keys and no view opens that item's view.
const VIEW_OF = { object: "objects", alert: "alerts", mistake: "mistakes", change: "changes" };

function index(scene) {
  scene.byId = new Map(scene.objects.map((thing) => [thing.id, thing]));
  scene.changesById = new Map(scene.changes.map((change) => [change.id, change]));
  scene.explained = new Map(scene.changes.map((change) => [change.supersedes, change.id]));
  scene.histories = new Map(scene.objects.map((thing) => [thing.id, []]));
  for (const change of scene.changes) for (const id of [change.object, change.old_object]) scene.histories.get(id)?.push(change);
  // Where names compete for room on the map, what has changed goes first, and then what is large.
  const rank = (thing) => Math.max(...thing.size) + (scene.histories.get(thing.id).length ? 100 : 0);
  scene.present = scene.objects.filter((thing) => thing.state !== "gone").sort((a, b) => rank(b) - rank(a));
}

function extentOf(scene) {
  const history = `${count(scene.snapshots, "snapshot")} over ${duration(scene.ended - scene.began)}`;
  return `${count(scene.present.length, "object")} there at ${clock(scene.ended)} \u00b7 ${history}`;
}

function frameOf(scene) {
  // An evaluation whose store is gone has only its figures and mistakes.
  const map = scene.cloud && (index(scene), mapOf(scene));
  const views = new Map(
    [
      content.evaluation && ["score", { make: () => scoreView(content.evaluation, scene) }],
      content.evaluation && ["mistakes", { items: scene.mistakes, make: () => mistakesView(scene) }],
      map && ["changes", { items: scene.changes, make: () => changesView(scene) }],
      map && (scene.alerts.length || scene.watches.length) && ["alerts", { items: scene.alerts, make: () => alertsView(scene) }],
      map && ["objects", { items: scene.objects, make: () => objectsView(scene) }],
    ].filter(Boolean),
  );
  for (const [name, view] of views) view.tab = link("", { view: name }, name[0].toUpperCase() + name.slice(1), h("small"));
  const [notice, panel] = [h("p.notice", { role: "status" }), h(".panel", { tabIndex: -1 })];
  const main = h("main", null, map, panel);
  let [place, section] = [];

  function show(state) {
    const name = [state.view, VIEW_OF[Object.keys(VIEW_OF).find((key) => state[key])], ...views.keys()].find((one) => views.has(one));
    const thing = name === "objects" && scene.byId.get(Number(state.object));
    if (place !== (thing || name)) {
      [place, section] = [thing || name, thing ? historyView(scene, thing) : views.get(name).make()];
      const hadFocus = panel.contains(document.activeElement);
      fill(panel, notice, section);
      if (hadFocus) panel.focus({ preventScroll: true });
    }
    main.classList.toggle("wide", name === "score" || !map);
    const shown = section.update?.(state) ?? {};
    notice.textContent = shown.missing ? `This report has no ${shown.missing}.` : "";
    for (const [other, { tab, items }] of views) {
      tab.ariaCurrent = other === name ? "page" : null;
      if (items) tab.lastChild.textContent = (other === name && shown.filtered ? `${digits(shown.found.length)} of ` : "") + digits(items.length);
    }
    map?.mark(shown.marks ?? {});
  }

  const others = scenes.map((one) => h("option", { selected: one === scene }, one.name));
  function onchange({ target }) {
    const view = [...views].find(([, { tab }]) => tab.ariaCurrent)[0];
    location.hash = href({ recording: target.selectedIndex + 1, view });
  }
  const picker = others.length > 1 && h("select", { onchange, ariaLabel: "Recording" }, others);
  const title = h(".title", null, h("h1", null, content.title), map && h("p", null, extentOf(scene)));
  const skip = h("button.skip", { onclick: () => panel.focus() }, "Skip the map");
  const tabs = [...views.values()].map((view) => view.tab);
  fill(document.body, h("header", null, title, picker, h("nav.choice", null, tabs), map && skip), main);
  return { scene, show };
}

let frame;

function render() {
  const scene = scenes[Number(address().recording) - 1] ?? scenes[0];
  if (frame?.scene !== scene) frame = frameOf(scene);
  // A link starts at the top. After Back or a reload, the browser returns to where the reader was.
  if (!history.state) (history.replaceState("visited", ""), scrollTo(0, 0));
  frame.show(address());
}

addEventListener("popstate", render);
render();
