// The dialog that shows the changes, saves or discards them, and undoes a save.

import { attempt } from "../actions.js";
import { call } from "../api.js";
import { $, counted, make } from "../dom.js";
import { state, update, watch } from "../state.js";
import { followStatus } from "./progress.js";

const LINE_STYLES = { "+": "ins", "-": "del" };

function act(work) {
  if (state.saving.isBusy) return;
  update("saving", { isBusy: true, isDiscarding: false });
  return attempt("save-actions", async () => {
    try {
      await work();
    } finally {
      update("saving", { isBusy: false });
      await followStatus();
    }
  });
}

async function preview() {
  update("saving", { changes: null, outcome: null });
  update("saving", { changes: await call("collection/preview", {}) });
}

// The service acts only on the changes that are shown. If there have been more, they are shown instead.
async function settle(action) {
  try {
    return await call(`collection/${action}`, { version: state.saving.changes.version });
  } catch (error) {
    if (error.status === 409) await preview();
    throw error;
  }
}

async function save() {
  const saved = await settle("save");
  const files = Object.keys(state.saving.changes.decisions).length;
  const parts = [saved.documents && `${counted(saved.documents, "document")} in ${saved.place}`, files && "your decisions"];
  const summary = parts.some(Boolean) ? `Saved ${parts.filter(Boolean).join(", and ")}.` : "Nothing was changed.";
  update("saving", { changes: null, outcome: { ...saved, summary } });
}

async function discard() {
  await settle("discard");
  update("documents", { done: [] });
  update("tidy", { decided: [] });
  update("saving", { changes: null, outcome: { summary: "Discarded. Your files were not changed." } });
}

async function undo() {
  const undone = await call("collection/undo-save", {});
  const summary = `Restored ${undone.place}. Your changes are unsaved again.`;
  update("saving", { changes: null, outcome: { ...undone, summary } });
}

function summaryOf({ documents, differences, place, decisions }) {
  const some = differences.length < documents ? ` These are the first ${differences.length}.` : "";
  const lines = Object.entries(decisions).map(([file, count]) => `${counted(count, "decision")} will go into ${file}.`);
  if (documents) lines.push(`${counted(documents, "document")} will change in ${place}.${some}`);
  return lines.length ? lines : ["No document would change."];
}

function difference({ name, lines }) {
  const shown = lines.filter((line) => !line.startsWith("@@ -"));
  const text = make("pre", {}, ...shown.map((line) => make(LINE_STYLES[line[0]] ?? "span", {}, line || " ")));
  return make("li", {}, make("b", {}, name), text);
}

watch("saving", ({ changes, outcome, isBusy, isDiscarding }) => {
  const lines = changes ? summaryOf(changes) : [outcome?.summary ?? (isBusy ? "Working out the changes…" : "")];
  $("save-summary").replaceChildren(...lines.map((line) => make("p", {}, line)));
  $("remarks").replaceChildren(...((changes ?? outcome)?.remarks ?? []).map((remark) => make("li", {}, remark)));
  $("differences").replaceChildren(...(changes?.differences ?? []).map(difference));
  $("save").hidden = !changes;
  $("undo-save").disabled = isBusy;
  $("discarding").hidden = !isDiscarding;
  drawUnsaved();
});

function drawUnsaved() {
  const [{ status }, { changes, isBusy }] = [state.collection, state.saving];
  $("save").disabled = isBusy || !(changes?.documents || status.unsaved);
  $("discard").hidden = !changes || !status.unsaved;
  $("discard").disabled = isBusy;
  $("discard-question").textContent = `Discard ${counted(status.unsaved, "unsaved change")}? This cannot be undone.`;
  $("review").textContent = status.unsaved ? `Save ${counted(status.unsaved, "change")}…` : "Save…";
  $("review").className = status.unsaved ? "primary" : "";
  $("undo-save").hidden = !status.can_undo;
}

watch("collection", drawUnsaved);

$("review").onclick = () => {
  $("changes").showModal();
  act(preview);
};
$("save").onclick = () => act(save);
// The question opens below the button and with the focus on Keep, so that no repeated click or key discards.
$("discard").onclick = () => {
  update("saving", { isDiscarding: true });
  $("keep").focus();
};
$("keep").onclick = () => {
  update("saving", { isDiscarding: false });
  $("close").focus();
};
$("discard-now").onclick = () => {
  $("close").focus();
  act(discard);
};
$("undo-save").onclick = () => act(undo);
$("close").onclick = () => $("changes").close();
