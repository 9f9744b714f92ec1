// Accepting a proposal with another name, target or parent, or as a list that is split.

import { inTurn } from "../actions.js";
import { call } from "../api.js";
import { countedButton, verdictChip } from "../chips.js";
import { offerCompletions } from "../completion.js";
import { $, fill, make, nameOf } from "../dom.js";
import { state, update, watch } from "../state.js";
import { current, decide } from "./deciding.js";
import { wording } from "./proposals.js";

const LIST_MARKS = /[,;/|+&，；、]|[-\s](?:and|und|et)[-\s]/;
const own = state.tidy;

const acceptWith = (tags) => inTurn("amendments", () => decide(true, { instead: tags.map((one) => one.tag) }));

// With `parts`, the box gathers several tags. Without, the first that is named is taken.
export function amend(isSplit) {
  const item = current();
  if (!item || (isSplit && item.kind !== "merges")) return;
  const pieces = nameOf(item.subject.tag).split(LIST_MARKS).map((tag) => ({ tag: tag.trim() })).filter((one) => one.tag);
  const parts = item.is_list ? item.targets.map((one) => one.tag) : pieces.length > 1 ? pieces : [];
  update("tidy", { amending: { parts: isSplit ? parts : null } });
  $("other").focus();
}

const setParts = (parts) => update("tidy", { amending: { parts } });

watch("tidy", ({ amending }) => {
  const [item, parts] = [current(), amending?.parts];
  const offer = (one) => make("li", {}, countedButton(one, () => acceptWith([one])));
  $("alternatives").hidden = !item?.alternatives.length;
  fill($("alternative-list"), (item?.alternatives ?? []).map(offer));
  $("amending").hidden = !amending;
  if (!item || !amending) return;
  $("other").placeholder = $("other").ariaLabel = parts ? "Add a part" : wording(item).other;
  $("parts").hidden = $("split-now").hidden = !parts;
  $("split-now").disabled = !(parts?.length > 1);
  fill($("parts"), (parts ?? []).map((one) => verdictChip(one, true, () => setParts(parts.filter((other) => other !== one)))));
});

$("split-now").onclick = () => acceptWith(own.amending.parts);
$("cancel").onclick = () => update("tidy", { amending: null });

offerCompletions(
  "other",
  (prefix) => call("tags/complete", { model: state.app.model, prefix }),
  (one) => (own.amending.parts ? setParts([...own.amending.parts.filter((part) => part.tag !== one.tag), one]) : acceptWith([one])),
);
