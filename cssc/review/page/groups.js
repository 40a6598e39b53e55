// The main view: are these all of one class?
import { chooseClass, whichClass } from "./chooser.js";
import { byId, counted, folded, ids, onClick, setText } from "./dom.js";
import { showExamples } from "./examples.js";
import { Grid } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { small } from "./pictures.js";
import { act, say, state } from "./server.js";
import { ticksFor } from "./ticks.js";

let group = null;
let page = "";

const ticksOf = (asked) => ticksFor("group", asked?.label);

export const grid = new Grid(byId("group-grid"), {
  ticked: true,
  caption: (item) => ({ text: item.given ? item.label : "" }),
  isFixed: (item) => item.given,
  onChange() {
    const [yes, no] = [grid.ticked.length, grid.unticked.length];
    const verdict = !yes
      ? `None is “${group?.label}”`
      : no
        ? `${yes} ${yes === 1 ? "is" : "are"} “${group?.label}”, ${no} not`
        : `Yes, all ${yes}`;
    setText(
      byId("confirm").firstChild,
      group?.label ? verdict : yes === 1 ? "Name this one…" : `Name these ${yes}…`,
    );
  },
});

// What is saved is what was on the screen when the person acted.
async function answer(nameOf) {
  const [asked, ticked, unticked] = [group, grid.ticked, grid.unticked];
  const value = await nameOf(ticked);
  if (!value) return;
  if (
    !(await act("group", {
      items: ids(asked.items),
      proposed: asked.label,
      ticked: ids(ticked),
      unticked: ids(unticked),
      value,
    }))
  )
    return;
  ticksOf(asked).forget(ids(asked.items));
  show();
}

const ifAnyTicked = (nameOf) => (ticked) =>
  ticked.length ? nameOf(ticked) : say("Tick at least one item, or skip the page.");
const askName = ifAnyTicked((ticked) => chooseClass(whichClass(ticked.length), ticked));

onAnswer(byId("confirm"), () => answer(group.label ? () => group.label : askName));
onAnswer(byId("rename-group"), () => answer(askName));
onAnswer(byId("other"), () =>
  answer(ifAnyTicked(() => state.classes.find((name) => folded(name) === "other") ?? "other")),
);
onAnswer(byId("skip-group"), () =>
  act("skip-group", { items: ids(group.items), proposed: group.label }),
);
onClick("group-all", () => grid.setAll(true));
onClick("group-none", () => grid.setAll(false));
onClick("named", () => act("named"));

function words() {
  if (!group && state.extraction)
    return ["Looking at the files…", "The first group comes as soon as a sample of them is ready."];
  if (!group)
    return state.solving
      ? ["Choosing the next group…", ""]
      : [
          "There is nothing left to ask.",
          state.nSuspects
            ? `Press 7 to see the ${counted(state.nSuspects, "label")} that may be wrong.`
            : "Finish writes the results.",
        ];
  const settled =
    state.progress?.wrong < 0.01 && !state.extraction
      ? " Little is in doubt now: Measure tells how good the result is."
      : "";
  if (group.label && state.tags)
    return [
      `Do these all show “${group.label}”?`,
      `Untick what does not. That says nothing of an item's other tags.${settled}`,
    ];
  if (group.label) return [`Are these all “${group.label}”?`, `Untick what is not.${settled}`];
  return [
    "What are these?",
    `Untick what does not belong, then name the rest${state.closed || state.tags ? "" : ", or call them other if they do not matter"}.${settled}`,
  ];
}

export function show() {
  group = state.group;
  const [before, items] = [page, group?.items ?? []];
  page = JSON.stringify([group?.label, ids(items)]);
  grid.show(items, ticksOf(group));
  showExamples(byId("examples"), group?.examples);
  const [prompt, hint] = words();
  setText(byId("group-prompt"), prompt);
  setText(byId("group-hint"), hint);
  byId("group-actions").hidden = !group;
  byId("rename-group").hidden = !group?.label;
  setText(byId("rename-group").firstElementChild, state.tags ? "Another tag…" : "Another class…");
  byId("other").hidden = state.closed || state.tags;
  byId("named").hidden = !(state.closed && state.naming && state.canSolve);
  if (page === before) return;
  document.querySelector("main").scrollTop = 0;
  newQuestion(grid.node);
  if (items[0]?.picture) group.upcoming.forEach(small);
}
