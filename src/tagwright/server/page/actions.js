// From a click or a key to one action, whose failure shows beside its cause.

import { $, make } from "./dom.js";

export function clearErrors() {
  for (const error of document.querySelectorAll(".error")) error.remove();
}

// `place` is the id of the element that the message follows.
export async function attempt(place, work) {
  $(`${place}-error`)?.remove();
  try {
    return await work();
  } catch (error) {
    $(`${place}-error`)?.remove();
    const message = make("p", { id: `${place}-error`, className: "error", role: "alert" }, error.message);
    let shown = $(place);
    while (!shown.checkVisibility()) shown = shown.parentElement;
    shown.after(message);
    message.scrollIntoView({ block: "nearest" });
  }
}

// In turn, so that keys pressed faster than the service answers each act on what the last one left.
let turns = Promise.resolve();
export const inTurn = (place, work) => (turns = turns.then(() => attempt(place, work)));

// `keys` has an action for each key of a view. They rest while the person types or a dialog is open.
export function bindKeys(view, keys) {
  addEventListener("keydown", (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const isElsewhere = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
    if (!action || isElsewhere || $(view).hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}

// A decision puts the next one under the pointer, or under the focus. The second half of a double
// click, or a key that is held down, would decide that one unseen.
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}
const isDecision = (event) => event.target.closest("button:not(.repeats), [role=option]");
addEventListener("click", (event) => event.detail > 1 && isDecision(event) && swallow(event), true);
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && isDecision(event) && swallow(event), true);
