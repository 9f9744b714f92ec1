// All that the page knows. A view draws a part of it, and only `update` changes it.

const KEY = "tagwright";
// What a reload keeps, in this tab alone.
const KEPT = {
  app: ["model"],
  draft: ["title", "text", "verdicts", "judgedText", "sent"],
  documents: ["selection", "start", "row"],
  tidy: ["kind", "skipped", "decided"],
  explore: ["search", "selected"],
};

export const state = {
  app: { service: null, view: null, model: null },
  // What the service last said about the collection, if it has one.
  collection: { status: null },
  // The Tag view. `sent` has, by model, the `id` and `json` of this text's stored correction.
  draft: { title: "", text: "", verdicts: [], judgedText: null, sent: {}, suggested: [], isSending: false },
  documents: {
    selection: { search: "", tag: "", show: "all" },
    start: 0,
    page: null,
    row: null,
    open: null,
    cursor: 0, // the place of the tag that the keys act on
    done: [],
    isAccepting: false,
  },
  tidy: { kind: null, queue: null, skipped: {}, decided: [], amending: null, history: null, search: "" },
  // `lists` has the loaded branches under each unfolded tag, and under "" those at the top.
  explore: { search: "", lists: new Map(), selected: null, details: null },
  saving: { changes: null, outcome: null, isBusy: false, isDiscarding: false },
};

const watchers = Object.fromEntries(Object.keys(state).map((part) => [part, []]));

export const watch = (part, draw) => watchers[part].push(draw);

export function update(part, changes) {
  const before = { ...state[part] };
  Object.assign(state[part], changes);
  for (const draw of watchers[part]) draw(state[part], before);
}

const pick = (part) => Object.fromEntries(KEPT[part].map((name) => [name, state[part][name]]));

// A browser may refuse storage, or have no room left. The page then works without it.
function ifPossible(use) {
  try {
    use(sessionStorage);
  } catch {}
}

ifPossible((storage) => {
  const kept = JSON.parse(storage.getItem(KEY));
  for (const part of Object.keys(KEPT)) Object.assign(state[part], kept?.[part]);
});

addEventListener("pagehide", () => {
  const kept = Object.fromEntries(Object.keys(KEPT).map((part) => [part, pick(part)]));
  ifPossible((storage) => storage.setItem(KEY, JSON.stringify(kept)));
});
