// What the page shows is all in its address, such as #change=12 or #view=objects&search=mug. So links, Back and reload work.

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// The address of another place on the same recording. Empty values are left out.
function href(place) {
  const entries = Object.entries({ recording: address().recording, ...place }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

const link = (selector, place, ...words) => h(`a${selector}`, { href: href(place) }, words);

// Changes a part of the address. Typing replaces the history's entry, so that Back does not go letter by letter.
function go(changed, replace = false) {
  const next = href({ ...address(), ...changed });
  if (next !== location.hash) history[replace ? "replaceState" : "pushState"]("visited", "", next);
  render();
}
