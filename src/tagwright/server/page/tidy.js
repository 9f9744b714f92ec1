// The Tidy view: one proposed merge or edge at a time.

import { $, call, make, percent } from "./common.js";

const WORDING = {
  merges: { question: "Are these one tag?", link: "becomes" },
  edges: { question: "Does it belong there?", link: "goes under" },
};
const SHOWN_AHEAD = 8;
let queue = [];
let decided = [];
let hasFiles = false;
let steps = Promise.resolve();

export async function open() {
  const waiting = await call("review");
  hasFiles = Boolean(waiting.merges ?? waiting.edges);
  queue = Object.keys(WORDING).flatMap((kind) => (waiting[kind] ?? []).map((row) => ({ ...row, kind })));
  draw();
}

const save = ({ kind, tag, target }, accept) => call("review", { kind, tag, target, accept });

async function decide(accept) {
  if (!queue.length) return;
  await save(queue[0], accept);
  decided.push({ ...queue.shift(), accept });
}

const ACTIONS = {
  accept: () => decide(true),
  reject: () => decide(false),
  skip: () => queue.push(...queue.splice(0, 1)),
  async undo() {
    if (!decided.length) return;
    await save(decided.at(-1), null);
    queue.unshift(decided.pop());
  },
};

// In turn, so that keys pressed faster than the service answers each get their own proposal.
function act(name) {
  steps = steps.catch(() => {}).then(ACTIONS[name]).then(draw);
}

function sentence({ kind, tag, target }) {
  const link = make("span", { className: "faint" }, ` ${WORDING[kind].link} `);
  return [make("b", {}, tag), link, make("b", {}, target)];
}

function draw() {
  const [current, last] = [queue[0], decided.at(-1)];
  $("proposal").hidden = !current;
  $("tidy-empty").hidden = Boolean(current);
  $("tidy-empty").textContent = hasFiles
    ? "Nothing awaits review."
    : "To review what tagwright clean and tagwright hierarchy propose, serve with --merges merges.csv and --tree tree.tsv.";
  if (current) {
    const score = current.score === null ? "" : `${percent(current.score)} likely`;
    $("question").textContent = WORDING[current.kind].question;
    $("place").textContent = `${queue.length.toLocaleString()} left`;
    $("pair").replaceChildren(...sentence(current));
    $("reason").textContent = [score, current.reason].filter(Boolean).join(" · ");
  }
  $("undo").hidden = !last;
  $("decided").replaceChildren(...(last ? [last.accept ? "Accepted: " : "Rejected: ", ...sentence(last)] : []));
  $("queue").replaceChildren(...queue.slice(1, 1 + SHOWN_AHEAD).map(upcoming));
}

function upcoming(row) {
  const score = make("small", {}, row.score === null ? "" : percent(row.score));
  return make("li", { className: "between" }, make("span", {}, ...sentence(row)), score);
}

for (const name of Object.keys(ACTIONS)) $(name).onclick = () => act(name);

addEventListener("keydown", (event) => {
  const isOurs = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  const name = Object.keys(ACTIONS).find((action) => action[0] === event.key.toLowerCase());
  if (name && isOurs && !$("tidy-view").hidden && event.target !== $("model")) act(name);
});
