// The Documents view: finding documents, going through them, and accepting in bulk.

import { attempt, bindKeys, inTurn } from "../actions.js";
import { call, latestOnly } from "../api.js";
import { offerCompletions } from "../completion.js";
import { $, button, counted, fill, make, nameOf, percent, setValue, small } from "../dom.js";
import { state, update, watch } from "../state.js";
import { KEYS, openRow } from "./document.js";
import { WORK, followStatus, jobNamed } from "./progress.js";

const PAGE = 25;
const ask = latestOnly();
const own = state.documents;

export const open = () => load({ start: own.start }, own.row);

// For other views: go to these documents, or to one document.
export function showDocuments(selection, row = null) {
  update("documents", { selection: { search: "", tag: "", show: "all", ...selection }, start: 0, row, page: null, open: null });
  location.hash = "documents";
}

// Opens `row`, which need not be on the page, or else the page's document at the place `at`.
async function load(place, row = null, at = 0) {
  const page = await ask("collection/documents", { selection: own.selection, ...place });
  if (!page) return;
  update("documents", { page, start: page.start });
  const isThere = row !== null && row < state.collection.status.documents;
  await Promise.all([openRow(isThere ? row : (page.documents.at(at)?.row ?? null)), followStatus()]);
}

function select(changes) {
  update("documents", { selection: { ...own.selection, ...changes } });
  return attempt("filters", () => load({ start: 0 }));
}

// By row and not by place, because a document may have left the selection by being tagged.
const turnForward = () => own.page?.has_more && load({ after: own.page.documents.at(-1).row });
const turnBack = (at) => own.start > 0 && load({ start: Math.max(0, own.start - PAGE) }, null, at);

async function move(step) {
  const listed = own.page?.documents ?? [];
  const next = listed[listed.findIndex((one) => one.row === own.row) + step];
  await (next ? openRow(next.row) : step > 0 ? turnForward() : turnBack(-1));
}

async function acceptAll() {
  update("documents", { isAccepting: true });
  try {
    const precision = Number($("precision").value);
    const status = await call("collection/accept-all", { precision, selection: own.selection });
    update("collection", { status });
    if (!status.in_bulk) throw new Error(`No further suggestion here is known to reach ${percent(precision)} precision.`);
    await load({ start: 0 });
  } finally {
    update("documents", { isAccepting: false });
  }
}

function listItem(one) {
  const shown = one.tags.filter((tag) => tag.standing !== "rejected");
  const word = (tag) => make("bdi", { className: tag.is_doubtful ? "doubtful" : tag.standing }, nameOf(tag), tag.standing === "absent" && "?");
  const choose = () => inTurn("document-tags", () => openRow(one.row).then(() => $("document").scrollIntoView({ block: "nearest" })));
  const title = make("span", { className: "between" }, make("bdi", {}, one.title), small(one.is_changed && "changed"));
  return make("li", {}, button(choose, { className: "repeats" }, title, make("span", { className: "words" }, ...shown.map(word))));
}

function summary(page) {
  if (!page) return "";
  if (page.awaits) {
    const job = jobNamed(page.awaits);
    return job?.running ? `${WORK[page.awaits]}…` : (job?.problem ?? "This needs a model, so tag a few documents first.");
  }
  if (!page.documents.length) return "No document matches.";
  return `${(page.start + 1).toLocaleString()}–${(page.start + page.documents.length).toLocaleString()} of ${page.total.toLocaleString()}`;
}

function draw() {
  const { selection, page, isAccepting } = own;
  const { status } = state.collection;
  setValue("find", selection.search);
  setValue("show", selection.show);
  $("with-tag").hidden = !selection.tag;
  $("with-tag").textContent = `Tagged ${selection.tag} ×`;
  $("tag-filter").parentElement.hidden = Boolean(selection.tag);
  $("listed").textContent = summary(page);
  $("earlier").disabled = !own.start;
  $("later").disabled = !page?.has_more;
  $("bulk").hidden = !status?.has_model;
  $("accept-all").disabled = isAccepting || !page?.total;
  $("accept-all").textContent = isAccepting ? "Accepting…" : `Accept suggestions for ${counted(page?.total ?? 0, "document")}`;
  $("take-back").hidden = !status?.in_bulk;
  $("take-back").textContent = `Take back ${counted(status?.in_bulk ?? 0, "tag")}`;
  const isBare = status?.has_text && !status.has_model && !jobNamed("model")?.running;
  $("no-tags").hidden = !isBare;
  $("no-model").textContent = jobNamed("model")?.problem ?? "There are no tags to learn from yet. Add some by hand, or have tagwright propose them.";
  for (const option of $("show").options) option.hidden = "needsText" in option.dataset && !status?.has_text;
}

const reload = () => state.app.view === "documents" && attempt("filters", open);

// An item is made once for each answer about its document.
const items = new WeakMap();
const itemOf = (one) => items.get(one) ?? items.set(one, listItem(one)).get(one);

watch("documents", ({ page, row, start }, before) => {
  draw();
  const [list, listed] = [$("document-list"), page?.documents ?? []];
  if (page !== before.page) fill(list, listed.map(itemOf));
  for (const one of listed) itemOf(one).firstChild.ariaCurrent = one.row === row ? "true" : null;
  // Only within the list: on a phone it lies below the document, which must stay in view.
  const current = list.querySelector("[aria-current]");
  if (row === before.row && start === before.start) return;
  const top = current?.offsetTop ?? 0;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * (current?.offsetHeight ?? 0) - list.clientHeight));
});
watch("collection", ({ status }, before) => {
  draw();
  const awaited = jobNamed(own.page?.awaits);
  const hasEnded = awaited && awaited.name !== "model" && !awaited.running && !awaited.problem;
  // A new model's suggestions replace the old ones, unless the person is at work on this page.
  const isRetrained = status.trainings > before.status?.trainings && !own.page?.documents.some((one) => one.is_changed);
  if (hasEnded || isRetrained) reload();
});

$("find").oninput = () => select({ search: $("find").value });
$("find").addEventListener("keydown", (event) => event.key === "Enter" && $("document").focus());
// After a choice with the pointer, the keys go to the document. A keyboard may still be choosing.
let isPointing = false;
for (const type of ["pointerdown", "keydown"]) $("show").addEventListener(type, () => (isPointing = type === "pointerdown"));
$("show").onchange = () => {
  if (isPointing) $("show").blur();
  select({ show: $("show").value });
};
$("with-tag").onclick = () => select({ tag: "" }).then(() => $("tag-filter").focus());
$("earlier").onclick = () => inTurn("pages", () => turnBack(0));
$("later").onclick = () => inTurn("pages", turnForward);
$("previous").onclick = () => inTurn("document-tags", () => move(-1));
$("next").onclick = () => inTurn("document-tags", () => move(1));
$("accept-all").onclick = () => attempt("bulk", acceptAll);
$("take-back").onclick = () => attempt("bulk", () => call("collection/take-back-all", {}).then(open));
$("start-discovery").onclick = () => {
  update("tidy", { kind: "tags" });
  location.hash = "tidy";
  $("discover").click();
};

const filterBy = (one) => select({ tag: nameOf(one) }).then(() => $("document").focus());
offerCompletions("tag-filter", (prefix) => call("tags/complete", { prefix }), filterBy, { allowsNew: false });
bindKeys("documents-view", { ...KEYS, j: $("next").onclick, k: $("previous").onclick, "/": () => $("find").focus() });
