// Making elements. Users' text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);
export const percent = (score) => `${Math.round(100 * score)}%`;
export const nameOf = (one) => one.label ?? one.tag;
const { format } = new Intl.NumberFormat();
export const counted = (number, noun) => `${format(number)} ${noun}${number === 1 ? "" : "s"}`;
export const countOf = (one) => (one.count == null ? "" : `${one.at_least ? "≥ " : ""}${format(one.count)}`);

// Children that are false, null or empty are left out.
export function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const small = (...children) => make("small", {}, ...children);
export const noted = (one, note) => [make("bdi", {}, nameOf(one)), " ", small(note)];
export const button = (onclick, properties, ...children) => make("button", { onclick, ...properties }, ...children);

// The style sheet draws `--share`, from 0 to 1, as a bar or a shade.
export function withShare(element, share) {
  element.style.setProperty("--share", share);
  return element;
}

// The focus stays at its place in the list, so that a keyboard can take one item after another.
export function fill(list, items) {
  const place = [...list.children].findIndex((item) => item.contains(document.activeElement));
  const within = place < 0 ? 0 : [...list.children[place].querySelectorAll("button")].indexOf(document.activeElement);
  // Items that stay are left in place, which spares the browser laying them out again.
  if (items.length !== list.children.length) list.replaceChildren(...items);
  else items.forEach((item, at) => item === list.children[at] || list.children[at].replaceWith(item));
  if (place < 0) return;
  const buttons = (items[place] ?? items.at(-1))?.querySelectorAll("button") ?? [];
  (buttons[within] ?? buttons[0] ?? list).focus({ preventScroll: true });
}

// Setting a field to what it holds would move its caret.
export function setValue(id, value) {
  if ($(id).value !== value) $(id).value = value;
}
