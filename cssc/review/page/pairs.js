// The second view: are these two the same kind?
import { byId, element, faint, ids, setText } from "./dom.js";
import { giveClass } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { large } from "./pictures.js";
import { act, state } from "./server.js";

let pair = [];

for (const value of ["same", "different"]) onAnswer(byId(value), () => act("pair", { items: ids(pair), value }));
onAnswer(byId("skip"), () => act("skip", { items: ids(pair) }));
onAnswer(byId("name"), () => giveClass(pair[0]));

const figure = (item) => element("figure", {}, large(item), element("figcaption", {}, element("b", {}, item.given ? `${item.label} ` : ""), faint(item.path)));

export function show() {
  const isNew = JSON.stringify(pair.map(described)) !== JSON.stringify(state.pair.map(described));
  pair = state.pair;
  const idle = state.solving ? "Choosing the next pair…" : "There is no pair to ask about. Pairs need labelled examples, which Groups gives.";
  setText(byId("pair-prompt"), pair.length ? "Are these two the same kind?" : idle);
  byId("pair-actions").hidden = !pair.length;
  if (!isNew) return;
  byId("stage").replaceChildren(...pair.map(figure));
  newQuestion(byId("stage"));
  for (const item of state.upcoming) if (item.kind === "photo") element("img", { src: `/large/${item.id}` });
}

function described(item) {
  return [item.id, item.given && item.label];
}
