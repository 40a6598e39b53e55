// The labels that look wrong, the likeliest mistake first.
import { byId, counted, element, faint, onClick, setText } from "./dom.js";
import { showExamples } from "./examples.js";
import { giveClass } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { large } from "./pictures.js";
import { act, latestOnly, state } from "./server.js";
import { enlarge } from "./viewer.js";

let shown = { item: null };
const fetchLatest = latestOnly();

onAnswer(byId("keep"), () => act("keep", { items: [shown.item.id] }));
onAnswer(byId("change"), () => act("label", { items: [shown.item.id], value: shown.instead }));
onAnswer(byId("reclass"), () => giveClass(shown.item));
onClick("enlarge-suspect", () => enlarge(shown.item));

function showItem({ item, examples }) {
  const classes = [item.label, shown.instead].flatMap((name, place) =>
    examples[place].length
      ? [
          element("h3", {}, `Others that are “${name}”`),
          showExamples(element("div", { className: "examples" }), examples[place], ""),
        ]
      : [],
  );
  byId("suspect").replaceChildren(
    element("figure", {}, large(item), element("figcaption", {}, faint(item.path))),
    element("div", {}, ...classes),
  );
  setText(byId("keep").firstChild, `Keep “${item.label}”`);
  setText(byId("change").firstChild, `Change to “${shown.instead}”`);
  byId("enlarge-suspect").hidden = !item.picture;
}

// The item on the screen stays there until it is answered, whatever the solver prefers by then.
async function load(isAnswered) {
  const found = await fetchLatest(
    `suspect?${new URLSearchParams({ of: isAnswered ? "" : (shown.item?.path ?? "") })}`,
  );
  if (!found) return;
  const isNew = isAnswered || found.item?.id !== shown.item?.id || found.instead !== shown.instead;
  const { item, score } = (shown = found);
  setText(
    byId("suspect-prompt"),
    item
      ? `Is this really “${item.label}”?`
      : state.solving
        ? "Checking the labels…"
        : "No label looks wrong.",
  );
  setText(
    byId("suspect-hint"),
    item
      ? `The model guesses, at ${Math.floor(100 * score)}%, that this label is wrong. ${counted(state.nSuspects, "label")} to check.`
      : "That is the model's opinion. It misses a mistake that many labels share.",
  );
  byId("suspect").hidden = byId("suspect-actions").hidden = !item;
  if (!isNew) return;
  if (item) showItem(shown);
  newQuestion(byId("suspect"));
}

export function show(before) {
  const isAnswered = before?.lastStep?.number !== state.lastStep?.number;
  if (isAnswered || !before) document.body.classList.add("unseen");
  if (isAnswered || before?.solves !== state.solves) load(isAnswered || !before);
}
