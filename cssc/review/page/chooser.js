// Choosing a class. Enter takes what was typed, never a mere completion of it.
import { ask, byId, element, faint, folded, listen } from "./dom.js";
import { small } from "./pictures.js";
import { state } from "./server.js";

const [dialog, input, list] = ["chooser", "typed", "choices"].map(byId);
let names = [];
let mayBeNew = true;
let options = [];
let place = -1;

function optionsFor(typed) {
  const matching = names.filter((name) => folded(name).includes(folded(typed)));
  matching.sort(
    (a, b) => folded(b).startsWith(folded(typed)) - folded(a).startsWith(folded(typed)),
  );
  const equal = matching
    .filter((name) => folded(name) === folded(typed))
    .sort((a, b) => (b === typed) - (a === typed));
  const existing = (name) => ({
    name,
    note: typed && name !== typed && equal.includes(name) ? "exists already" : "",
  });
  const isNew = typed && mayBeNew && !names.includes(typed);
  const fresh = {
    name: typed,
    note: equal.length
      ? `a second class, beside “${equal[0]}”`
      : `new ${state.tags ? "tag" : "class"}`,
  };
  return [
    ...equal.map(existing),
    ...(isNew ? [fresh] : []),
    ...matching.filter((name) => !equal.includes(name)).map(existing),
  ];
}

function show() {
  list.replaceChildren(
    ...options.map(({ name, note }, index) =>
      element(
        "div",
        {
          id: `choice-${index}`,
          role: "option",
          ariaSelected: String(index === place),
          on: { click: () => dialog.close(name) },
        },
        element("span", {}, name),
        faint(note),
      ),
    ),
  );
  input.setAttribute("aria-activedescendant", place < 0 ? "" : `choice-${place}`);
  list.children[place]?.scrollIntoView({ block: "nearest" });
}

function offer() {
  options = optionsFor(input.value.trim());
  place = input.value.trim() && options.length ? 0 : -1;
  show();
}

function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || (!step && event.key !== "Enter")) return;
  event.preventDefault();
  if (step) {
    place = Math.max(Math.min(place + step, options.length - 1), Math.min(place, 0));
    show();
  } else if (place >= 0 && !event.repeat) {
    dialog.close(options[place].name);
  }
}

listen(input, { input: offer, keydown: onKey });

export const whichClass = (count) =>
  state.tags
    ? `Which tag ${count === 1 ? "does this item" : `do these ${count.toLocaleString()} items`} get?`
    : `Which class ${count === 1 ? "is this" : `are these ${count.toLocaleString()} items`}?`;

// The name, which is empty if the person cancels.
export function chooseClass(title, items = [], { among, withNew = true } = {}) {
  const hasOther =
    state.closed || state.tags || state.classes.some((name) => folded(name) === "other");
  names = among ?? [
    ...state.classes.toSorted((a, b) => a.localeCompare(b)),
    ...(hasOther ? [] : ["other"]),
  ];
  [mayBeNew, input.value] = [withNew, ""];
  input.placeholder = state.tags ? "Type a tag" : "Type a class";
  byId("chooser-title").textContent = title;
  byId("chooser-items").replaceChildren(
    ...items
      .filter((item) => item.picture)
      .slice(0, 6)
      .map(small),
  );
  offer();
  return ask(dialog);
}
