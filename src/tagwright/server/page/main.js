// Choosing the model and the view.

import { attempt, clearErrors } from "./actions.js";
import { address, call, modelPath } from "./api.js";
import { $, make } from "./dom.js";
import { state, update, watch } from "./state.js";
import * as documents from "./views/documents.js";
import * as explore from "./views/explore.js";
import { followStatus } from "./views/progress.js";
import "./views/saving.js";
import * as tag from "./views/tag.js";
import * as tidy from "./views/tidy.js";

const VIEWS = { documents, tag, tidy, explore };

function offered({ public: isPublic, collection, models }) {
  const lacksText = state.collection.status?.has_text === false && !models.length;
  if (isPublic) return ["tag"];
  if (lacksText) return ["explore", "tidy", "documents"];
  return collection ? ["documents", "tag", "tidy", "explore"] : ["tag", "tidy", "explore"];
}

function route() {
  const [names, wanted] = [offered(state.app.service), location.hash.slice(1)];
  update("app", { view: names.includes(wanted) ? wanted : names[0] });
}

async function loadService() {
  const service = await call("models");
  const names = service.models.map((model) => model.name);
  update("app", { service, model: names.includes(state.app.model) ? state.app.model : (names[0] ?? null) });
}

watch("app", ({ service, view, model }, before) => {
  for (const part of document.querySelectorAll("[data-private]")) part.hidden = service.public;
  $("model").replaceChildren(...service.models.map(({ name }) => make("option", { value: name, selected: name === model }, name)));
  $("model").hidden = service.models.length < (service.collection ? 2 : 1);
  for (const name of Object.keys(VIEWS)) {
    const link = document.querySelector(`nav [href="#${name}"]`);
    link.hidden = !offered(service).includes(name);
    link.ariaCurrent = name === view ? "page" : null;
    $(`${name}-view`).hidden = name !== view;
  }
  if (view && (view !== before.view || (model !== before.model && view !== "documents"))) {
    clearErrors();
    attempt("top", VIEWS[view].open);
  }
});

// The service builds a model's tables when they are first asked for. Nobody should wait for that.
watch("app", ({ service, model }, before) => {
  if (!model || service.public || (before.service && model === before.model)) return;
  Promise.allSettled([call(modelPath("complete"), { prefix: "", top: 1 }), call("tags/browse", { model })]);
});

// A collection's model goes into service when it has been trained.
watch("collection", ({ status }) => status.has_model && !state.app.model && attempt("top", loadService));

watch("saving", ({ outcome }, before) => outcome && outcome !== before.outcome && attempt("top", VIEWS[state.app.view].open));

$("model").onchange = () => update("app", { model: $("model").value });
$("api").href = address("docs");

attempt("top", async () => {
  await loadService();
  if (state.app.service.collection) await followStatus();
  addEventListener("hashchange", route);
  route();
});
