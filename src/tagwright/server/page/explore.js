// The Explore view: the tags as a tree, or those that match a search.

import { $, latestOnly, make, modelPath, nameOf, withShare } from "./common.js";

const PAGE_SIZE = 200;
const MOST_TO_UNFOLD = 100;
const ask = latestOnly();
let tags = new Map();
let roots = [];
let most = 1;

export async function open() {
  const answer = await ask(modelPath("vocabulary"));
  if (!answer) return;
  const all = answer.tags.map((one) => ({ ...one, narrower: [] })).sort((a, b) => b.count - a.count);
  tags = new Map(all.map((one) => [one.tag, one]));
  for (const one of all) for (const parent of one.broader) tags.get(parent).narrower.push(one);
  roots = all.filter((one) => !one.broader.length);
  roots.sort((a, b) => (b.narrower.length > 0) - (a.narrower.length > 0));
  // Tags that are each other's parents hang from no root.
  const reached = new Set(roots);
  for (const one of reached) for (const child of one.narrower) reached.add(child);
  roots = roots.concat(all.filter((one) => !reached.has(one)));
  most = all[0].count || 1;
  draw();
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function draw() {
  const wanted = plain($("search").value.trim());
  const matches = (one) => [nameOf(one), ...one.synonyms].some((name) => plain(name).includes(wanted));
  const shown = wanted ? [...tags.values()].filter(matches) : roots;
  const total = `${tags.size.toLocaleString()} tags`;
  $("found").textContent = wanted ? `${shown.length.toLocaleString()} of ${total}` : total;
  $("tree").replaceChildren();
  extend($("tree"), shown, []);
}

// Branches are drawn when they open, and a page at a time: a vocabulary may have 100,000 tags.
function extend(list, rest, above) {
  list.append(...rest.slice(0, PAGE_SIZE).map((one) => branch(one, above)));
  if (rest.length <= PAGE_SIZE) return;
  const more = make("li", {}, make("button", {}, `Show more (${rest.length - PAGE_SIZE} left)`));
  more.firstChild.onclick = () => {
    more.remove();
    extend(list, rest.slice(PAGE_SIZE), above);
  };
  list.append(more);
}

function branch(one, above) {
  if (!one.narrower.length || above.includes(one)) return make("li", {}, row("div", one, above));
  const list = make("ul");
  const details = make("details", { open: tags.size <= MOST_TO_UNFOLD }, row("summary", one, above), list);
  details.ontoggle = () => list.firstChild || extend(list, one.narrower, [...above, one]);
  return make("li", {}, details);
}

function row(element, one, above) {
  const parents = one.broader.map((parent) => tags.get(parent)).filter((parent) => parent !== above.at(-1));
  const notes = [
    parents.length && `under ${parents.map(nameOf).join(", ")}`,
    one.synonyms.length && `also ${one.synonyms.join(", ")}`,
  ];
  const name = make("span", {}, make("b", {}, nameOf(one)), " ", make("small", {}, notes.filter(Boolean).join(" · ")));
  const count = make("small", { className: "count", title: "Documents" }, one.count?.toLocaleString() ?? "");
  return make(element, { className: "row" }, name, withShare(count, one.count / most));
}

$("search").oninput = draw;
