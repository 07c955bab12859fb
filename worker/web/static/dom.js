// The only way the page makes elements. A string child is always text, never markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const note = (...children) => html("p", { class: "note" }, ...children);

/** Someone else's text, isolated so that a right-to-left override cannot reorder its neighbours. */
export const quoted = (text) => html("bdi", {}, text);

export const pill = (mood, ...children) => html("span", { class: `pill ${mood}` }, ...children);

/** The worker's advice, with what it puts in backticks set as code. */
export const prose = (text) => text.split("`").map((part, i) => html(i % 2 ? "code" : "bdi", {}, part));

export function table(headings, rows) {
  const head = html("tr", {}, headings.map((heading) => html("th", {}, heading)));
  // On a narrow screen a row is stacked, and each cell shows its own heading.
  const row = (cells) => html("tr", {}, cells.map((cell, i) => html("td", { "data-heading": headings[i] }, cell)));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(row)));
}

/** Pairs of name and value. Those without a value are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value != null);
  return html("dl", {}, known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, quoted(value))]));
}

/** Leaves an unchanged view alone, so that a refresh does not drop the reader's selection. A changed one keeps the keyboard's place. */
export function show(id, ...children) {
  const target = byId(id);
  const fresh = fill(target.cloneNode(), {}, children);
  if (fresh.isEqualNode(target)) return;
  const focused = document.activeElement;
  const twin = target.contains(focused) && [...fresh.querySelectorAll(focused.localName)].find((each) => each.isEqualNode(focused));
  target.replaceChildren(...fresh.childNodes);
  if (twin) twin.focus({ preventScroll: true });
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}
