// A box for naming a tag. Enter takes what was typed, unless a completion has been chosen.

import { attempt } from "./actions.js";
import { $, countOf, make, noted, percent } from "./dom.js";

// `ask` gives, for a prefix, the matching `tags` and the `exact` one that it spells, or null.
export function offerCompletions(id, ask, choose, { allowsNew = true } = {}) {
  const box = $(id);
  const list = make("ul", { id: `${id}-options`, className: "options card", role: "listbox", ariaLabel: "Matching tags" });
  let options = [];
  let active = -1;
  let arriving;
  box.after(list);
  box.parentElement.id = `${id}-box`;
  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false, autocomplete: "off", maxLength: 1000 });
  box.setAttribute("autocapitalize", "off");
  box.setAttribute("aria-controls", list.id);

  async function complete(prefix) {
    const answer = prefix ? await ask(prefix) : null;
    if (prefix === box.value.trim() && document.activeElement === box) {
      const typed = answer && !answer.exact && allowsNew ? [{ tag: prefix, isNew: true }] : [];
      show([...(answer?.tags ?? []), ...typed]);
    }
    return answer;
  }

  function show(shown, place = -1) {
    [options, active] = [shown, place];
    list.replaceChildren(...options.map(option));
    box.ariaExpanded = options.length > 0;
    if (active < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", `${id}-option-${active}`);
  }

  function option(one, place) {
    const note = one.isNew ? "new tag" : "score" in one ? percent(one.score) : countOf(one);
    const about = { id: `${id}-option-${place}`, role: "option", ariaSelected: place === active };
    return make("li", { ...about, onclick: () => pick(one) }, ...noted(one, note));
  }

  // The box is emptied before any answer is awaited, so that typing can go straight on.
  async function pick(one) {
    [box.value, arriving] = ["", null];
    show([]);
    const chosen = await one;
    if (chosen) await attempt(`${id}-box`, () => choose(chosen));
  }

  box.oninput = () => {
    show(options);
    arriving = attempt(`${id}-box`, () => complete(box.value.trim()));
  };
  box.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // or the box would lose the focus first
  box.onkeydown = (event) => {
    const [typed, step] = [box.value.trim(), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (event.isComposing) return;
    if (event.key === "Escape") options.length ? show([]) : box.blur();
    if (step && options.length) {
      event.preventDefault();
      const places = options.length + 1; // one is for none
      show(options, ((active + 1 + step + places) % places) - 1);
    }
    if (event.key === "Enter" && active >= 0) pick(options[active]);
    else if (event.key === "Enter" && typed) {
      pick(Promise.resolve(arriving).then((answer) => answer?.exact ?? { tag: typed }));
    }
  };
}
