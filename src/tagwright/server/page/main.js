// Choosing the model and the view.

import { $, call, make } from "./common.js";
import * as explore from "./explore.js";
import * as tag from "./tag.js";
import * as tidy from "./tidy.js";

addEventListener("unhandledrejection", (event) => ($("error").textContent = event.reason.message));

call("models").then((service) => {
  const views = new Map(Object.entries(service.public ? { tag } : { tag, tidy, explore }));
  for (const part of document.querySelectorAll("[data-private]")) part.hidden = service.public;
  $("model").append(...service.models.map(({ name }) => make("option", { value: name }, name)));

  function show() {
    const chosen = views.has(location.hash.slice(1)) ? location.hash.slice(1) : "tag";
    for (const name of views.keys()) {
      $(`${name}-view`).hidden = name !== chosen;
      document.querySelector(`[href="#${name}"]`).ariaCurrent = name === chosen ? "page" : null;
    }
    views.get(chosen).open(service.models[$("model").selectedIndex]);
  }
  addEventListener("hashchange", show);
  $("model").onchange = show;
  show();
});
