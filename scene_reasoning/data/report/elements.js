// What every part of the page is made with. Strings only ever become text nodes.

function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag || "div"), properties);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const clock = (seconds) => new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
const coordinates = (position) => `[${position.map((value) => value.toFixed(2)).join(", ")}]`;

// As a truth file takes it.
function elapsed(seconds) {
  const whole = Math.max(Math.floor(seconds), 0);
  const two = (value) => String(value % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}

const source = (scene, index) => `data:image/jpeg;base64,${scene.pictures[index]}`;

function figure(scene, index, words) {
  const picture = () => h("img", { src: source(scene, index), alt: words });
  const enlarge = () => {
    const dialog = h("dialog", { onclick: () => dialog.close(), onclose: () => dialog.remove() }, picture(), h("p", null, words));
    document.body.append(dialog);
    dialog.showModal();
  };
  return h("figure", null, h("button.plain", { onclick: enlarge, title: "Enlarge" }, picture()), h("figcaption", null, words));
}

// Buttons of which one is pressed.
function choice(options, chosen, choose) {
  const press = (value) => buttons.forEach((button, index) => (button.ariaPressed = options[index][0] === value));
  const buttons = options.map(([value, ...words]) => h("button", { onclick: () => (press(value), choose(value)) }, words));
  press(chosen);
  return Object.assign(h(".choice", null, buttons), { press });
}

// A card that tells when it is picked, by the mouse or by the keyboard.
function card(kind, pick, ...children) {
  const select = () => {
    document.querySelector(".card.selected")?.classList.remove("selected");
    element.classList.add("selected");
    pick();
  };
  const element = h(`article.card.${kind}`, { tabIndex: 0, onclick: select, onfocus: select }, children);
  return element;
}

const PAGE = 40;

// A list with a search box and a filter by kind. Only one page of it is in the document, however long it is.
function browser({ items, noun, text, kind, draw }) {
  const state = { words: [], kind: "", keep: () => true, page: 0 };
  const texts = new Map(items.map((item) => [item, text(item).toLowerCase()]));
  const kinds = new Map();
  for (const item of items) kinds.set(kind(item), (kinds.get(kind(item)) ?? 0) + 1);
  const [list, above, below] = [h(".list"), h(".pager"), h(".pager")];

  function show(changed = {}) {
    Object.assign(state, { page: 0 }, changed);
    const fits = (item) => (!state.kind || kind(item) === state.kind) && state.words.every((word) => texts.get(item).includes(word));
    const found = items.filter((item) => state.keep(item) && fits(item));
    const last = Math.max(Math.ceil(found.length / PAGE) - 1, 0);
    const shown = found.slice(state.page * PAGE, (state.page + 1) * PAGE);
    list.replaceChildren(
      ...(shown.length ? shown.flatMap((item, index) => draw(item, shown[index - 1])) : [h("p.empty", null, `No ${noun}s.`)]),
    );
    const turn = (words, page) =>
      h("button", { disabled: page < 0 || page > last || page === state.page, onclick: () => (show({ page }), scrollTo(0, 0)) }, words);
    for (const pager of [above, below]) {
      pager.hidden = last === 0;
      const range = `${(state.page * PAGE + 1).toLocaleString("en")} to ${(state.page * PAGE + shown.length).toLocaleString("en")}`;
      const where = h("span", null, `${range} of ${count(found.length, noun)}`);
      pager.replaceChildren(turn("First", 0), turn("Previous", state.page - 1), where, turn("Next", state.page + 1), turn("Last", last));
    }
  }

  const oninput = (event) => show({ words: event.target.value.toLowerCase().split(/\s+/) });
  const options = [...kinds].map(([name, number]) => [name, name, h("small", null, number.toLocaleString("en"))]);
  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: `Search the ${noun}s`, oninput });
  const tools = h(
    ".tools",
    { hidden: !items.length },
    search,
    choice([["", "all"], ...options], "", (name) => show({ kind: name })),
  );
  show();
  return Object.assign(h(".browser", null, tools, above, list, below), { show });
}

function pairs(values) {
  const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return h(
    "dl",
    null,
    Object.entries(values).map(([name, value]) => [h("dt", null, name), h("dd", null, plain(value))]),
  );
}
