// An evaluation's figures, and its mistakes.

const HEADLINES = { f1: "F1", precision: "Precision", recall: "Recall", caption: "Captions", qa_right: "Answers" };

function table(head, rows) {
  return h(
    ".scroll",
    null,
    h(
      "table",
      null,
      h(
        "tr",
        null,
        head.map((words) => h("th", null, words)),
      ),
      rows.map((cells) => h("tr", null, cells)),
    ),
  );
}

function value(column, name) {
  const targets = column.targets.filter(([figure]) => figure === name);
  const verdicts = targets.map(([, bound, met]) => h(`span.tag.${met ? "add" : "remove"}`, null, `${bound}: ${met ? "met" : "missed"}`));
  return h("td.number", null, verdicts, column.figures[name] ?? "\u2013");
}

function scoreView(evaluation, scene) {
  const { figures, totals, rows } = evaluation;
  const measured = Object.entries(HEADLINES).filter(([name]) => totals.length === 1 && name in totals[0].figures);
  const tiles = measured.map(([name, words]) => h(".tile", null, h("b", null, totals[0].figures[name]), words));
  const main = figures.map(([name, meaning]) => [
    h("td", null, h("b", null, name), h("small", null, meaning)),
    totals.map((one) => value(one, name)),
  ]);
  const each = rows.map((row) => [
    h("td", null, h("b", null, row.recording), h("small", null, row.title + (row.failed ? ", with errors" : ""))),
    figures.map(([name]) => value(row, name)),
  ]);
  return h(
    "section",
    null,
    evaluation.faults.map((fault) => h("p.fault", null, fault)),
    h(".tiles", null, tiles),
    table(["Figure", ...totals.map((column) => column.title)], main),
    rows.length > 0 && [h("h2", null, "Each recording"), table(["Recording", ...figures.map(([name]) => name)], each)],
    evaluation.notes.map((note) => h("p.hint", null, note)),
    note("Version and settings", pairs(evaluation.version), pairs(scene.settings ?? {})),
  );
}

function mistakesView(scene) {
  const changesOf = (mistake) => mistake.changes.flatMap((id) => scene.changesById?.get(id) ?? []);

  function draw(mistake) {
    const [changes, label] = [changesOf(mistake), mistake.label ?? {}];
    const facts = {
      Asked: label.question,
      Said: mistake.answer?.sentence ?? changes.map((change) => change.caption).join(" "),
      Accepted: label.answers?.join(", "),
      Labelled: label.names && [label.type, label.colors.join(" or "), label.names.join(", ")].filter(Boolean).join(" \u00b7 "),
      Engine: mistake.engine,
      When: mistake.told && `${clock(mistake.told)}, ${duration(mistake.told - scene.began)} after the start, snapshot ${mistake.snapshot}`,
    };
    const known = Object.fromEntries(Object.entries(facts).filter(([, words]) => words));
    const isWrong = mistake.kind.startsWith("wrong");
    const color = isWrong ? "replace" : mistake.kind === "false alarm" ? "remove" : "labelled";
    const tag = h(`span.tag.${color}`, null, isWrong && changes.length ? mistake.text.split(":")[0] : mistake.kind);
    const pictures = (mistake.pictures ?? []).map(([words, index]) => figure(scene, index, words));
    const where = mistake.label ? placesOf(label) : mistake.text.split(":")[0].replace(/^false \((.*)\)$/, "$1");
    const links = changes.map((change) => link(".link", { change: change.id }, `Change ${change.id}`));
    return card("mistake", mistake.id, tag, pictures, pairs(known), h("p", null, mistake.told ? where : mistake.text), links);
  }

  function update(state) {
    const shown = list.update(state);
    if (!scene.cloud) return shown;
    const marks = marksOf(scene, shown, changesOf);
    const places = (shown.selected ? [shown.selected] : shown.found).flatMap((mistake) => mistake.places ?? []);
    return { ...shown, marks: { ...marks, ends: [...marks.ends, ...places.map((to) => ({ to, kind: "labelled" }))] } };
  }

  const items = scene.mistakes.map((mistake, index) => ({ ...mistake, id: index + 1 }));
  const list = browser({ items, noun: "mistake", view: "mistakes", text: (one) => one.text, kinds: (one) => [one.kind], draw });
  return Object.assign(h("section", null, list), { update });
}
