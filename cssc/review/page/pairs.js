// The second view: are these two the same kind?
import { byId, element, faint, ids, listen, onClick, setText } from "./dom.js";
import { giveClass } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { large } from "./pictures.js";
import { act, state } from "./server.js";
import { enlarge } from "./viewer.js";
import { findMoreLike } from "./wanted.js";

let pair = [];

for (const value of ["same", "different"])
  onAnswer(byId(value), () => act("pair", { items: ids(pair), value }));
onAnswer(byId("skip"), () => act("skip", { items: ids(pair) }));
onAnswer(byId("name"), () => giveClass(pair[0]));
onClick("like-left", () => findMoreLike(pair[0]));
onClick("enlarge-pair", () => enlarge(pair[0], pair));

function figure(item, place) {
  const open = () => enlarge(pair[place], pair);
  const picture = large(item);
  // A click on a clip is for its own controls.
  if (item.picture && item.kind !== "clip") listen(picture, { click: open });
  const tools = item.picture
    ? element(
        "div",
        { className: "tools" },
        element("button", { title: "Enlarge", ariaLabel: "Enlarge", on: { click: open } }, "⤢"),
      )
    : "";
  return element(
    "figure",
    {},
    picture,
    tools,
    element(
      "figcaption",
      {},
      element("b", {}, item.given ? `${item.label} ` : ""),
      faint(item.path),
    ),
  );
}

export function show() {
  const isNew = JSON.stringify(pair.map(described)) !== JSON.stringify(state.pair.map(described));
  pair = state.pair;
  const idle = state.solving
    ? "Choosing the next pair…"
    : "There is no pair to ask about. Pairs need labelled examples, which Groups gives.";
  setText(byId("pair-prompt"), pair.length ? "Are these two the same kind?" : idle);
  byId("pair-actions").hidden = !pair.length;
  byId("enlarge-pair").hidden = !pair[0]?.picture;
  if (!isNew) return;
  byId("stage").replaceChildren(...pair.map(figure));
  newQuestion(byId("stage"));
  for (const item of state.upcoming)
    if (item.kind === "photo") element("img", { src: `large/${item.id}` });
}

function described(item) {
  return [item.id, item.given && item.label];
}
