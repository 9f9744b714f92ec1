// The box for adding a tag by typing the start of it.

import { $, latestOnly, make, modelPath, nameOf, percent } from "./common.js";

export function offerCompletions(draft, choose) {
  const [box, list, ask] = [$("add"), $("options"), latestOnly()];
  let options = [];
  let active = 0;
  let arriving;

  async function complete() {
    const prefix = box.value.trim();
    if (!prefix) return show([]);
    const answer = await ask(modelPath("complete"), { ...draft(), prefix, top: 6 });
    if (!answer || prefix !== box.value.trim()) return;
    const isKnown = answer.tags.some((one) => nameOf(one).toLowerCase() === prefix.toLowerCase());
    show(isKnown ? answer.tags : [...answer.tags, { tag: prefix }]);
  }

  function show(shown, place = 0) {
    [options, active] = [shown, place];
    list.replaceChildren(...options.map(option));
    box.ariaExpanded = options.length > 0;
    box.setAttribute("aria-activedescendant", options.length ? `option-${active}` : "");
  }

  function option(one, place) {
    const note = make("small", {}, "score" in one ? percent(one.score) : "as typed");
    const about = { id: `option-${place}`, role: "option", ariaSelected: place === active };
    return make("li", { ...about, onclick: () => pick(one) }, nameOf(one), " ", note);
  }

  function pick(one) {
    box.value = "";
    show([]);
    return choose(one);
  }

  box.oninput = () => (arriving = complete());
  box.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // or the box would lose the focus first
  box.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") show([]);
    if (step !== undefined && options.length) {
      event.preventDefault();
      show(options, (active + step) % options.length);
    }
    if (event.key === "Enter") {
      await arriving;
      if (options.length) await pick(options[active]);
    }
  };
}
