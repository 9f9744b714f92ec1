// The open document: its text, and accepting, rejecting and adding its tags.

import { inTurn } from "../actions.js";
import { call, isConflict, latestOnly } from "../api.js";
import { cross, suggestionChip, verdictChip } from "../chips.js";
import { offerCompletions } from "../completion.js";
import { $, button, fill, make, nameOf, noted } from "../dom.js";
import { state, update, watch } from "../state.js";
import { followStatus, jobNamed } from "./progress.js";

const ask = latestOnly();
const own = state.documents;

export async function openRow(row) {
  update("documents", { row });
  if (row === null) return update("documents", { open: null });
  const opened = await ask("collection/open", { row });
  if (opened && opened.row === own.row) show(opened);
}

// The keys start at the first tag that needs a decision. They never start at a person's own tag.
function show(opened) {
  const page = own.page && { ...own.page, documents: own.page.documents.map((one) => (one.row === opened.row ? opened : one)) };
  const cursor = opened.tags.findIndex((tag) => tag.is_doubtful || ["absent", "unconfirmed"].includes(tag.standing));
  update("documents", { open: opened, row: opened.row, page, cursor });
}

async function send(verdict) {
  try {
    const opened = await call("collection/set-tag", verdict);
    show(opened);
    followStatus();
    return opened;
  } catch (error) {
    if (isConflict(error)) await openRow(verdict.row);
    throw error;
  }
}

async function judge(row, one, standing) {
  await send({ row, tag: one.tag, standing, was: one.standing });
  update("documents", { done: [...own.done, { row, tag: one.tag, standing: one.standing ?? "absent", was: standing }] });
}

async function undo() {
  const last = own.done.at(-1);
  if (!last) return;
  update("documents", { done: own.done.slice(0, -1) });
  await send(last);
}

const act = (work) => inTurn("document-tags", work);

const atCursor = (standing) => () =>
  act(() => {
    const one = own.open?.tags[own.cursor];
    return one && (one.standing !== standing || one.is_doubtful) && judge(own.open.row, one, standing);
  });

const moveCursor = (step) => () =>
  act(() => {
    const count = own.open?.tags.length;
    const from = step < 0 ? Math.max(own.cursor, 0) : own.cursor; // from no tag, back leads to the last
    if (count) update("documents", { cursor: (from + step + count) % count });
  });

export const KEYS = {
  a: atCursor("own"),
  r: atCursor("rejected"),
  u: () => act(undo),
  t: () => $("document-add").focus(),
  ArrowLeft: moveCursor(-1),
  ArrowRight: moveCursor(1),
};

function chip(one, row) {
  const to = (standing) => () => act(() => judge(row, one, standing));
  if (one.standing === "absent") return suggestionChip(one, to("own"), to("rejected"));
  if (one.standing === "rejected") return verdictChip(one, false, to("absent"));
  if (one.standing === "own" && !one.is_doubtful) return verdictChip(one, true, to("rejected"));
  const note = one.is_doubtful ? "doubtful" : "unconfirmed";
  const keep = button(to("own"), { title: "Keep it as your own" }, ...noted(one, note));
  return make("li", { className: note }, keep, cross(`Remove ${nameOf(one)}`, to("rejected")));
}

watch("documents", ({ open, cursor, done }, before) => {
  $("document").hidden = !open;
  $("document-undo").disabled = !done.length;
  if (!open || (open === before.open && cursor === before.cursor)) return;
  $("document-title").textContent = open.title;
  $("document-id").textContent = open.id === open.title ? "" : open.id;
  $("document-text").textContent = open.text;
  if (open.row !== before.open?.row) $("document-text").scrollTop = 0;
  const chips = open.tags.map((one) => chip(one, open.row));
  chips[cursor]?.setAttribute("aria-current", "true");
  fill($("document-tags"), chips);
  const isTraining = !state.collection.status.has_model && jobNamed("model")?.running;
  $("document-tags").dataset.empty = isTraining ? "Suggestions come when the model is trained." : "No tags, and none to suggest.";
});

$("document-undo").onclick = KEYS.u;

offerCompletions(
  "document-add",
  (prefix) => call("tags/complete", { prefix, row: own.row }),
  (one) => {
    const { row, tags } = own.open;
    const standing = tags.find((tag) => tag.tag === one.tag)?.standing;
    return act(() => judge(row, { tag: one.tag, standing }, "own"));
  },
);
