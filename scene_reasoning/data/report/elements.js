// What every part of the page is made with. Strings only ever become text nodes.

function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag || "div"), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const digits = (number) => number.toLocaleString("en");
const count = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
const coordinates = (position) => `[${position.map((value) => value.toFixed(2)).join(", ")}]`;

// Local time, in the form that `--since` and truth files take.
function clock(seconds) {
  const local = new Date((seconds - 60 * new Date(seconds * 1000).getTimezoneOffset()) * 1000);
  return local.toISOString().slice(0, 19).replace("T", " ");
}

// A length of time in its two largest units, such as "1 h 5 min", which nobody takes for a time of day.
function duration(seconds) {
  const whole = Math.max(Math.floor(seconds), 0);
  const parts = [
    [Math.floor(whole / 86400), "d"],
    [Math.floor(whole / 3600) % 24, "h"],
    [Math.floor(whole / 60) % 60, "min"],
    [whole % 60, "s"],
  ];
  const first = parts.findIndex(([amount]) => amount);
  const shown = parts.slice(first, first + 2).filter(([amount]) => amount);
  return shown.map((part) => part.join("\u00a0")).join(" ") || "0\u00a0s";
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

const note = (summary, ...children) => h("details.notes", null, h("summary", null, summary), children);

function pairs(values) {
  const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  return h(
    "dl",
    null,
    Object.entries(values).map(([name, value]) => [h("dt", null, name), h("dd", null, plain(value))]),
  );
}
