// The frame of the page: its head, its tabs and the map beside them.

const content = JSON.parse(document.getElementById("content").textContent);

function index(scene) {
  scene.byId = new Map(scene.objects.map((thing) => [thing.id, thing]));
  scene.histories = new Map(scene.objects.map((thing) => [thing.id, []]));
  for (const change of scene.changes) for (const id of [change.object, change.old_object]) scene.histories.get(id)?.push(change);
}

function summary(scene) {
  const present = scene.objects.filter((thing) => thing.state !== "gone").length;
  const counts = [count(scene.changes.length, "change"), `${count(present, "object")} there now`, count(scene.stamps.length, "snapshot")];
  return `${counts.join(" \u00b7 ")} over ${elapsed(scene.stamps.at(-1) - scene.began)}`;
}

function display(scene, first) {
  const [panel, made] = [h(".panel"), new Map()];
  let current;
  const page = {
    mark: (marks) => map?.mark(marks),
    show(name, element) {
      if (!element && !made.has(name)) made.set(name, views[name][1]());
      tabs.press((current = name));
      panel.parentElement.classList.toggle("wide", name === "Score" || !map);
      panel.replaceChildren(element ?? made.get(name));
      if (!element) page.mark({});
      scrollTo(0, 0);
    },
    showObject: (id) => page.show("Objects", historyOf(scene, page, scene.byId.get(id))),
  };

  // An evaluation whose store is gone has only its figures and mistakes.
  const map = scene.cloud && (index(scene), mapOf(scene, page.showObject));
  const views = {
    ...(content.evaluation && {
      Score: [null, () => scoreOf(content.evaluation, scene)],
      Mistakes: [scene.mistakes.length, () => mistakesOf(scene, page)],
    }),
    ...(map && {
      Changes: [scene.changes.length, () => changesOf(scene, page)],
      Objects: [scene.objects.length, () => objectsOf(scene, page)],
    }),
  };
  const options = Object.entries(views).map(([name, [number]]) => [
    name,
    name,
    number !== null && h("small", null, number.toLocaleString("en")),
  ]);
  const tabs = choice(options, null, page.show);
  const others = content.scenes.map((one) => h("option", { selected: one === scene }, one.name));
  const onchange = ({ target }) => display(content.scenes[target.selectedIndex], current);
  const picker = others.length > 1 && h("select", { onchange, ariaLabel: "Recording" }, others);
  const title = h(".title", null, h("h1", null, content.title), map && h("p", null, summary(scene)));
  document.body.replaceChildren(h("header", null, title, picker, h("nav", null, tabs)), h("main", null, panel, map));
  page.show(first in views ? first : Object.keys(views)[0]);
}

display(content.scenes[0] ?? { mistakes: [] });
