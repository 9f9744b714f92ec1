// Tags as chips that can be accepted, rejected and taken back.

import { button, countOf, make, nameOf, noted, percent, withShare } from "./dom.js";

const named = (text) => ({ ariaLabel: text, title: text });

export const cross = (name, onclick) => button(onclick, { className: "cross", ...named(name) }, "×");

export const countedButton = (one, onclick) => button(onclick, {}, ...noted(one, countOf(one)));

export function suggestionChip(one, accept, reject) {
  const yes = button(accept, {}, ...noted(one, percent(one.score)));
  return withShare(make("li", {}, yes, cross(`Reject ${nameOf(one)}`, reject)), one.score);
}

export function verdictChip(one, isRight, takeBack) {
  const action = `${isRight ? "Remove" : "Take back rejecting"} ${nameOf(one)}`;
  const undo = button(takeBack, named(action), ...noted(one, "×"));
  return make("li", { className: isRight ? "right" : "wrong" }, undo);
}
