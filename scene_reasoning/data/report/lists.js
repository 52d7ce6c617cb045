// A list with a search box, a filter by kind and pages. Only one page of it is in the document, however long it is.

const PAGE = 40;

// `noun` is also the key under which the address holds the selected item's id. `keep` and `reversed` read further keys of the address.
// The result's `update` follows an address, and returns the items that pass all filters, those that pass all but `keep`, and the selected one.
function browser({ items, noun, view, text, kinds, draw, keep = () => true, reversed = () => false }) {
  const texts = new Map(items.map((item) => [item, text(item).toLowerCase()]));
  const filter = (changed, replace) => go({ view, ...changed, page: "", [noun]: "" }, replace);
  const oninput = ({ target }) => filter({ search: target.value }, Boolean(address().search));
  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: `Search the ${noun}s`, oninput });
  const chips = ["", ...new Set(items.flatMap(kinds))].sort().map((kind) =>
    h("button", { value: kind, onclick: () => filter({ kind }) }, kind || "all", h("small")),
  );
  const [list, pagers] = [h(".list"), [pager(view, noun), pager(view, noun)]];
  let [drawn, cards, selected] = [[], new Map()];

  function update(state) {
    const words = (state.search ?? "").toLowerCase().split(/\s+/);
    const matching = items.filter((item) => words.every((word) => texts.get(item).includes(word)));
    const ofKind = (kind) => (item) => !kind || kinds(item).includes(kind);
    const kept = matching.filter((item) => keep(item, state));
    const found = kept.filter(ofKind(state.kind));
    if (reversed(state)) found.reverse();
    if (search.value !== (state.search ?? "")) search.value = state.search ?? "";
    for (const chip of chips) {
      chip.ariaPressed = chip.value === (state.kind ?? "");
      chip.lastChild.textContent = digits(kept.filter(ofKind(chip.value)).length);
    }

    const index = found.findIndex((item) => String(item.id) === state[noun]);
    const last = Math.max(Math.ceil(found.length / PAGE) - 1, 0);
    const page = index >= 0 ? Math.floor(index / PAGE) : Math.min(Math.max((parseInt(state.page) || 1) - 1, 0), last);
    const shown = found.slice(page * PAGE, (page + 1) * PAGE);
    // Cards that stay are not made again, so that they keep the keyboard's focus.
    if (!shown.length || shown.length !== drawn.length || shown.some((item, place) => item !== drawn[place])) {
      const parts = shown.map((item, place) => [draw(item, shown[place - 1])].flat());
      [drawn, cards] = [shown, new Map(shown.map((item, place) => [item, parts[place].at(-1)]))];
      fill(list, shown.length ? parts : h("p.empty", null, `No ${noun}s.`));
    }
    for (const [item, element] of cards) element.classList.toggle("selected", item === found[index]);
    for (const one of pagers) one.show(page, last, shown.length, found.length);
    if (found[index] !== selected) cards.get(found[index])?.scrollIntoView({ block: "nearest" });
    selected = found[index];
    const missing = state[noun] && !selected && `${noun} ${state[noun]}`;
    return { found, anyTime: matching.filter(ofKind(state.kind)), selected, missing, filtered: found.length < items.length };
  }

  const tools = h(".tools", { hidden: !items.length }, search, h(".choice", null, chips));
  return Object.assign(h(".browser", null, tools, pagers[0], list, pagers[1]), { update });
}

function pager(view, noun) {
  const buttons = ["First", "Previous", "Next", "Last"].map((words) => h("button", null, words));
  const where = h("span");
  const element = h(".pager", null, buttons.slice(0, 2), where, buttons.slice(2));
  function show(page, last, shown, found) {
    element.hidden = last === 0;
    where.textContent = `${digits(page * PAGE + 1)} to ${digits(page * PAGE + shown)} of ${count(found, noun)}`;
    [0, page - 1, page + 1, last].forEach((target, index) => {
      buttons[index].disabled = target < 0 || target > last || target === page;
      buttons[index].onclick = () => (go({ view, page: target + 1, [noun]: "" }), scrollTo(0, 0));
    });
  }
  return Object.assign(element, { show });
}

// A card that a click selects. Its title is a link to it, for the keyboard and for copying, which leaves the filters as they are.
function card(noun, id, title, pictures, ...lines) {
  function onclick(event) {
    const target = event.target.closest("a");
    if ((target && target !== own) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ [noun]: id });
  }
  const own = link("", { [noun]: id }, title);
  const words = h(".words", null, h("h3", null, own), lines);
  return h(`article.card.${noun}`, { onclick }, pictures.length > 0 && h(".pictures", null, pictures), words);
}
