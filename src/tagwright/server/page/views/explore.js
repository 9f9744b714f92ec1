// The Explore view: the tags as a tree or as the matches of a search, and one tag in detail.

import { attempt } from "../actions.js";
import { call, latestOnly } from "../api.js";
import { countedButton } from "../chips.js";
import { $, button, countOf, counted, make, setValue, small, withShare } from "../dom.js";
import { state, update, watch } from "../state.js";
import { showDocuments } from "./documents.js";
import { whenJobsEnd } from "./progress.js";

const TOP = "";
const [askTop, askDetails] = [latestOnly(), latestOnly()];
const own = state.explore;

export const open = () => Promise.all([loadTop(), own.selected !== null && select(own.selected).catch(() => select(null))]);

async function loadTop() {
  const list = await askTop("tags/browse", { model: state.app.model, search: own.search });
  if (list) update("explore", { lists: new Map([[TOP, list]]) });
}

// A page at a time, and only when a branch is unfolded: there may be 100,000 tags.
async function extend(parent) {
  const had = own.lists.get(parent)?.branches ?? [];
  const which = parent === TOP ? { search: own.search } : { under: parent };
  const list = await call("tags/browse", { model: state.app.model, ...which, start: had.length });
  update("explore", { lists: new Map(own.lists).set(parent, { ...list, branches: [...had, ...list.branches] }) });
}

function toggle(tag) {
  if (!own.lists.has(tag)) return extend(tag);
  update("explore", { lists: new Map([...own.lists].filter(([parent]) => parent !== tag)) });
}

async function select(tag) {
  const details = tag === null ? null : await askDetails("tags/details", { model: state.app.model, tag });
  if (details || tag === null) update("explore", { selected: tag, details });
}

const choose = (tag) => () => attempt("found", () => select(tag).then(() => $("details").scrollIntoView({ block: "nearest" })));

// `above` has the tags on the way down to this list, which ends a cycle.
function items(parent, above) {
  const { total, branches } = own.lists.get(parent);
  const left = total - branches.length;
  const more = left > 0 && button(() => attempt("found", () => extend(parent)), { className: "link" }, `Show more (${left.toLocaleString()} left)`);
  return [...branches.map((one) => branch(one, above)), ...(more ? [make("li", { className: "row" }, more)] : [])];
}

function branch({ tag, synonyms, broader, narrower }, above) {
  const unfolds = narrower > 0 && !above.some((one) => one.tag === tag.tag);
  const isOpen = unfolds && own.lists.has(tag.tag);
  const elsewhere = broader.filter((label) => label !== above.at(-1)?.label);
  const notes = [elsewhere.length && `under ${elsewhere.join(", ")}`, synonyms.length && `also ${synonyms.slice(0, 3).join(", ")}`];
  const place = JSON.stringify([...above, tag].map((one) => one.tag));
  const folding = { id: `fold${place}`, className: "fold repeats", ariaExpanded: isOpen, ariaLabel: `Tags under ${tag.label}` };
  const naming = { id: `name${place}`, className: "name repeats", ariaCurrent: tag.tag === own.details?.tag.tag ? "true" : null };
  const count = withShare(make("small", { className: "count" }, countOf(tag)), tag.count / (own.lists.get(TOP).most || 1));
  const name = button(choose(tag.tag), naming, make("span", {}, make("b", {}, tag.label), " ", small(notes.filter(Boolean).join(" · "))), count);
  const row = make("div", { className: "row" }, unfolds && button(() => attempt("found", () => toggle(tag.tag)), folding), name);
  return make("li", {}, row, isOpen && make("ul", {}, ...items(tag.tag, [...above, tag])));
}

function detailsOf({ tag, synonyms, broader, narrower, related, documents }) {
  const part = (title, className, entries) => entries.length && make("div", {}, make("h3", {}, title), make("ul", { className }, ...entries.map((one) => make("li", {}, one))));
  const link = (one) => countedButton(one, choose(one.tag));
  const example = (row, words) => button(() => showDocuments({ tag: tag.label }, row), { className: row === null ? "link all" : "link" }, make("bdi", {}, words));
  const all = tag.count > documents.length && documents.length ? [example(null, `All ${countOf(tag)} documents`)] : [];
  return [
    make("h2", { className: "heading" }, make("bdi", {}, tag.label)),
    tag.count !== null && make("p", { className: "faint" }, `${tag.at_least ? "At least " : ""}${counted(tag.count, "document")}`),
    part("Synonyms", "words", synonyms.map((name) => make("bdi", {}, name))),
    part("Broader", "chips", broader.map(link)),
    part("Narrower", "chips", narrower.map(link)),
    part("Related", "chips", related.map(link)),
    part("Documents", "examples", [...documents.map((one) => example(one.row, one.title)), ...all]),
  ].filter(Boolean);
}

watch("explore", ({ search, lists, details }, before) => {
  const [top, focused] = [lists.get(TOP), document.activeElement.id];
  setValue("search", search);
  if (top && (lists !== before.lists || details !== before.details)) {
    $("found").textContent = search.trim() ? `${top.total.toLocaleString()} of ${counted(top.tags, "tag")}` : counted(top.tags, "tag");
    $("tree").replaceChildren(...items(TOP, []));
    $(focused)?.focus({ preventScroll: true });
  }
  $("details").classList.toggle("empty", !details);
  if (details === before.details) return;
  const hadFocus = $("details").contains(document.activeElement);
  $("details").replaceChildren(...(details ? detailsOf(details) : []));
  if (hadFocus) $("details").focus({ preventScroll: true });
});

whenJobsEnd((names) => names.includes("proposals") && state.app.view === "explore" && attempt("found", open));

$("search").oninput = () => {
  update("explore", { search: $("search").value });
  attempt("found", loadTop);
};
